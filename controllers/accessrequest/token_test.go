package accessrequest

import (
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTokenSchedule(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, row := range []struct {
		why string
		// ttl is what is left of the access, limit the shoot's longest token, and skew how far its clock is ahead.
		ttl, limit, skew time.Duration
		expires, renews  time.Duration
	}{
		{why: "open-ended access is renewed half way", limit: day, expires: time.Hour, renews: 30 * time.Minute},
		{why: "one token covers a ttl, so a copy lasts", ttl: 8 * time.Hour, limit: day, expires: 8*time.Hour + time.Second, renews: 8*time.Hour + time.Second},
		{why: "no server issues less than ten minutes", ttl: time.Minute, limit: day, expires: 10 * time.Minute, renews: 10 * time.Minute},
		{why: "a long ttl gets no long token", ttl: 30 * day, limit: 365 * day, expires: day, renews: day / 2},
		{why: "the shoot may give less than was asked", ttl: 8 * time.Hour, limit: 2 * time.Hour, expires: 2 * time.Hour, renews: time.Hour},
		{why: "a clock that is behind must not make a new token look expired", limit: day, skew: -day, expires: time.Hour, renews: 30 * time.Minute},
		{why: "one that is ahead must not delay renewal", limit: day, skew: day, expires: time.Hour, renews: 30 * time.Minute},
		{why: "a senseless answer causes no stream of renewals", limit: -day, expires: time.Minute, renews: 30 * time.Second},
	} {
		var accessEnds *metav1.Time
		if row.ttl > 0 {
			accessEnds = &metav1.Time{Time: now.Add(row.ttl)}
		}
		token := &authenticationv1.TokenRequest{}
		token.CreationTimestamp.Time = now.Add(row.skew)
		token.Status.ExpirationTimestamp.Time = token.CreationTimestamp.Add(min(tokenLifetime(now, accessEnds), row.limit))
		expires := tokenExpiry(now, token)
		if renews := renewalTime(now, expires, accessEnds); expires.Sub(now) != row.expires || renews.Sub(now) != row.renews {
			t.Errorf("%s: it expires after %s and renews after %s, want %s and %s", row.why, expires.Sub(now), renews.Sub(now), row.expires, row.renews)
		}
	}
}

package dashboard

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// contentPolicy lets a page load nothing from elsewhere, and run no script but the dashboard's own.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// needsToken judges the address that was bound, whatever name led to it.
func needsToken(address net.Addr) bool {
	tcp, isTCP := address.(*net.TCPAddr)
	return !isTCP || !tcp.IP.IsLoopback()
}

// isLocalHost accepts any port, since kubectl port-forward and ssh choose their own.
func isLocalHost(header string) bool {
	host := (&url.URL{Host: header}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func (d *Dashboard) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// Any web page can make its own name resolve to loopback. It cannot get at a token.
		if d.callers == nil && !isLocalHost(r.Host) {
			http.Error(w, "This dashboard answers only as localhost. To reach it by another name, start the hub with --dashboard-require-token.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

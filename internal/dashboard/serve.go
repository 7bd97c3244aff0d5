package dashboard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// request is what a page is read from.
type request struct {
	*http.Request
	platform reader
	// waiting is on every page, as a count.
	waiting *approvals
}

// body is a page's own part.
type body interface{ title() string }

// frame is what all pages have around their body.
type frame struct {
	Title, Section, Version, User string
	Approvals                     int
	CutOff                        bool
}

// refusal is an error that the caller may see.
type refusal struct {
	Status  int
	Message string
	// cause goes to the log only.
	cause error
}

func (r *refusal) Error() string { return cmp.Or(r.Message, r.title()) }

func (r *refusal) title() string { return r.Heading() }

// Heading names the kind of refusal.
func (r *refusal) Heading() string {
	if r.Status == http.StatusUnauthorized {
		return "Sign in"
	}
	return http.StatusText(r.Status)
}

func notFound(message string) error { return &refusal{Status: http.StatusNotFound, Message: message} }

// serve answers with the template of a name. An open page asks every second, which costs nothing until something changes.
func serve[B body](d *Dashboard, name string, read func(context.Context, request) (B, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		// The version comes first, so that a change during the reading is not missed.
		f, platform := frame{Section: name, Version: d.source.version(time.Now())}, reader{source: d.source}
		var err error
		if d.callers != nil {
			if platform.caller, err = d.callers.identify(r); err != nil {
				d.refuse(w, r, frame{}, err)
				return
			}
			f.User = platform.caller.user.Username
		}
		if r.Header.Get("If-None-Match") == f.Version {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		f.CutOff = d.source.isCutOff(ctx)
		var page B
		waiting, err := findApprovals(ctx, platform)
		if err == nil {
			f.Approvals = len(waiting.Items)
			page, err = read(ctx, request{Request: r, platform: platform, waiting: waiting})
		}
		if err == nil {
			w.Header().Set("ETag", f.Version)
			err = render(w, r, http.StatusOK, name, f, page)
		}
		if err != nil {
			d.refuse(w, r, f, err)
		}
	})
}

func (d *Dashboard) refuse(w http.ResponseWriter, r *http.Request, f frame, err error) {
	refused, isRefusal := errors.AsType[*refusal](err)
	switch {
	case isRefusal:
	case apierrors.IsForbidden(err):
		refused = &refusal{Status: http.StatusForbidden, Message: err.Error() + " The ClusterRole trellis-viewer has the rights for every page."}
	default:
		refused = &refusal{Status: http.StatusInternalServerError, Message: "The hub cannot make this page. Its log has the cause.", cause: err}
	}
	if refused.cause != nil && r.Context().Err() == nil {
		d.logger.Error(refused.cause, "A page of the dashboard failed", "path", r.URL.Path)
	}
	name := "refusal"
	if refused.Status == http.StatusUnauthorized {
		name = "signin"
		w.Header().Set("WWW-Authenticate", `Bearer realm="trellis"`)
	}
	f.Section = name
	if err := render(w, r, refused.Status, name, f, refused); err != nil {
		http.Error(w, refused.Error(), refused.Status)
	}
}

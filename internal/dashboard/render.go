package dashboard

import (
	"compress/gzip"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/trellis-hub/trellis/internal/display"
)

//go:embed templates assets
var files embed.FS

// templates holds each page with the parts that all share. Commands that serve no page do not parse them.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"count": display.Count, "spans": spans, "shootURL": shootURL, "shootName": shootName, "rolloutURL": rolloutURL, "relative": relative,
	}).ParseFS(files, "templates/shared/*.html"))
	pages := map[string]*template.Template{}
	names, _ := fs.Glob(files, "templates/*.html") // The pattern is valid.
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
})

// render writes nothing if it fails.
func render[B body](w http.ResponseWriter, r *http.Request, status int, name string, f frame, page B) error {
	f.Title = page.title()
	var html strings.Builder
	err := templates()[name].ExecuteTemplate(&html, "frame", struct {
		Frame frame
		Body  B
	}{f, page})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	out := io.Writer(w)
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
		defer func() { _ = compressed.Close() }()
		out = compressed
	}
	w.WriteHeader(status)
	// Escaping leaves the characters that turn the direction of text, with which a message could pose as another.
	_, _ = io.WriteString(out, display.Lines(html.String()))
	return nil
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, path.Join("assets", path.Base(r.PathValue("name"))))
}

// span is a part of a message, in which commands stand between backquotes.
type span struct {
	Text   string
	IsCode bool
}

func spans(message string) (all []span) {
	parts := strings.Split(message, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: message}}
	}
	for i, part := range parts {
		all = append(all, span{Text: part, IsCode: i%2 == 1})
	}
	return all
}

// shootURL takes namespace/name.
func shootURL(shoot string) string {
	namespace, name, _ := strings.Cut(shoot, "/")
	return "/shoots/" + url.PathEscape(namespace) + "/" + url.PathEscape(name)
}

// shootName leaves out the namespace that most fleets have alone.
func shootName(shoot string) string { return strings.TrimPrefix(shoot, "default/") }

func rolloutURL(name string) string { return "/rollouts/" + url.PathEscape(name) }

func relative(t time.Time) string {
	switch left := time.Until(t); {
	case left > 0:
		return "in " + duration.HumanDuration(left)
	case left > -pageLife:
		return "just now"
	default:
		return duration.HumanDuration(-left) + " ago"
	}
}

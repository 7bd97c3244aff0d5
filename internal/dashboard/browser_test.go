package dashboard

import (
	"context"
	_ "embed"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/trellis-hub/trellis/internal/view/state"
)

//go:embed testdata/audit.js
var auditScript string

const (
	focusedText  = "document.activeElement.textContent"
	shownShoots  = `"[" + [...document.querySelectorAll(".who a")].map((a) => a.textContent) + "]"`
	pageColour   = "getComputedStyle(document.body).backgroundColor"
	light, dark  = "rgb(245, 246, 247)", "rgb(15, 18, 21)"
	offlineShown = `document.getElementById("offline").checkVisibility()`
)

func TestInABrowser(t *testing.T) {
	browser := startChromium(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"every page is legible, and its text stays text": legible,
		"themes":                            themes,
		"the keyboard reaches everything":   keyboard,
		"a change arrives without a reload": live,
		"a lost hub is announced":           lostHub,
		"signing in and out":                signingIn,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func (b tab) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	check(b.t, err)
}

func (b tab) audit(name string) {
	b.t.Helper()
	for scheme, width := range map[string]int64{"light": 1280, "dark": 400} {
		b.prefer(scheme)
		b.do(chromedp.EmulateViewport(width, 900))
		if faults := b.eval(auditScript); faults != "" {
			b.t.Errorf("%s, %s and %d wide: %s", name, scheme, width, faults)
		}
		b.keepScreenshot(name + "-" + scheme)
	}
}

func legible(browser context.Context, t *testing.T) {
	b := openTab(browser, t, start(t, Options{}), "/nowhere")
	b.audit("nowhere")
	for _, path := range allPages {
		b.visit(path)
		b.await(textOf("#live"), "Live")
		b.audit(path)
		if path != "/rollouts" {
			b.await(textOf("main"), shownHostile)
		}
		b.await(`[window.ran, document.querySelectorAll("main :is(img, script)").length]`, ",0")
		b.await("window.ran", "undefined")
	}
}

func themes(browser context.Context, t *testing.T) {
	b := openTab(browser, t, start(t, Options{}), "/")
	b.prefer("dark")
	b.await(pageColour, dark)
	b.do(chromedp.Focus(chromedp.ID("theme")))
	b.press(kb.Enter)
	b.await(pageColour, light)
	b.visit("/approvals")
	b.await(textOf("#theme")+"+"+pageColour, "Theme: light"+light)

	b.prefer("light")
	b.do(chromedp.Click(chromedp.ID("theme")))
	b.await(pageColour, dark)
	b.do(chromedp.Click(chromedp.ID("theme")))
	b.await(textOf("#theme")+"+"+pageColour, "Theme: auto"+light)
}

func keyboard(browser context.Context, t *testing.T) {
	b := openTab(browser, t, start(t, Options{}), "/")
	b.press(kb.Tab)
	b.await(focusedText, "Skip to the content")

	b.press("/env=prod" + kb.Enter)
	b.await(shownShoots+"+location.search+document.activeElement.name", "[prod-2,prod-10]?labels=env%3Dprodlabels")
	b.press(kb.Tab + "-1")
	b.await(shownShoots, "[prod-10]")
	b.press(kb.Backspace + kb.Backspace)
	b.await(shownShoots, "[prod-2,prod-10]")

	// Past the checkbox, the button, "Show all" and two columns.
	b.press(kb.Tab + kb.Tab + kb.Tab + kb.Tab + kb.Tab + kb.Tab)
	for _, step := range []struct{ key, reaches string }{
		{"", "prod-2"}, {kb.ArrowRight, "1.4.2 Failed"}, {kb.ArrowRight, "1.8.0 Behind"}, {kb.ArrowDown, "1.8.0 Unknown"},
		{kb.End, "env=prod"}, {kb.Home, "prod-10"}, {kb.ArrowUp, "prod-2"}, {kb.ArrowRight, "Failed"},
	} {
		b.press(step.key)
		b.await(focusedText, step.reaches)
	}
	b.await("getComputedStyle(document.activeElement).outlineStyle", "solid")
	b.press(kb.Enter)
	b.await("location.pathname + "+textOf("tr:target th"), "/shoots/default/prod-2dns")

	b.visit("/approvals")
	b.do(chromedp.Focus(chromedp.CSS(".copy")))
	b.press(kb.Enter)
	b.await("getSelection()", "trellis rollout approve dns --removals")
}

func live(browser context.Context, t *testing.T) {
	release := newRelease("dns", "live-2", "1.4.2")
	add(t, newShoot("live-1", "live"), newShoot("live-2", "live"), release)
	b := openTab(browser, t, start(t, Options{}), "/?labels=env%3Dlive")
	b.await(shownShoots, "[live-1,live-2]")
	b.press("/,half-typed")
	b.do(chromedp.Focus(chromedp.CSS(`[id="row:default/live-2"] .cell`)))
	b.eval("window.kept = document.activeElement")

	setStatus(t, release, statusOf(state.Failed, "Unhealthy", hostile))
	b.await(shownShoots+"+document.title", "[live-2,live-1]1 problem needs attention")
	b.await(textOf("#concerns"), shownHostile)
	b.await(`[window.kept === document.activeElement, window.ran ?? "nothing ran", `+focusedText+`]`, "true,nothing ran,1.4.2 Failed")
	b.await(`document.querySelector("#filter input").value`, "half-typed")

	setStatus(t, release, statusOf(state.Ready, "Ready", ""))
	b.await(shownShoots+"+(window.kept === document.activeElement)", "[live-1,live-2]true")

	// A section above the matrix goes away.
	b.do(chromedp.EmulateViewport(400, 900))
	const scrolled = `document.getElementById("matrix").scrollLeft`
	b.await("("+scrolled+" = 40, "+scrolled+")", "40")
	b.eval(`import("/assets/morph.js").then(({morph}) => {
		const main = document.getElementById("main"), fresh = main.cloneNode(true);
		fresh.querySelector("#concerns").remove();
		morph(main, fresh);
		window.after = [main.isEqualNode(fresh), ` + scrolled + `];
	})`)
	b.await("window.after", "true,40")
}

func lostHub(browser context.Context, t *testing.T) {
	s := start(t, Options{})
	b := openTab(browser, t, s, "/")
	b.await(textOf("#live")+"+"+offlineShown, "Livefalse")
	s.stop()
	b.await(textOf("#live")+"+"+offlineShown+"+"+shownShoots, "Not livetrue[prod-2")
	b.audit("lost")
	start(t, Options{Addr: s.listener.Addr().String()})
	b.await(textOf("#live")+"+"+offlineShown, "Livefalse")
}

func signingIn(browser context.Context, t *testing.T) {
	s, viewer := start(t, Options{RequireToken: true}), newAccount(t, "browser", "*")
	b := openTab(browser, t, s, "/shoots/default/prod-2")
	b.audit("signin")
	signIn := func(token string) {
		b.do(chromedp.SetValue(chromedp.ID("token"), token), chromedp.Focus(chromedp.ID("token")))
		b.press(kb.Enter)
	}
	signIn("wrong")
	b.await(textOf("#token-refused"), "does not accept this token")
	signIn(" Bearer " + viewer.token[:40] + " " + viewer.token[40:])
	b.await(textOf("#access"), "pipeline")
	b.await(`"<" + location.search + document.cookie + Object.keys(localStorage) + ">"`, "<>")
	b.do(chromedp.Click(chromedp.CSS(`nav a[href="/approvals"]`)))
	b.await(textOf("main"), "--wave prod")

	other := openTab(browser, t, s, "/")
	other.await(textOf("#user")+"+"+shownShoots, "default:browser Sign out[prod-2")
	other.do(chromedp.Click(chromedp.ID("sign-out")))
	for _, signedOut := range []tab{b, other} {
		signedOut.await(textOf("h1")+"+sessionStorage.length", "Sign in0")
	}
}

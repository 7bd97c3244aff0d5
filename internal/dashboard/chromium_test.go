package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// startChromium returns the context of a headless browser that can look up no name.
func startChromium(t testing.TB) context.Context {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI must have chromium on PATH, or its path in CHROMIUM: %v", err)
	} else if err != nil {
		t.Skipf("this needs chromium on PATH, or its path in CHROMIUM: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	check(t, chromedp.Do(browser))
	return browser
}

// tab fails its test if a page throws, breaks its content policy or asks for anything but the dashboard.
type tab struct {
	t    testing.TB
	ctx  context.Context
	base string
}

func openTab(browser context.Context, t testing.TB, s site, path string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	var mutex sync.Mutex
	var faults []string
	t.Cleanup(func() {
		closeTab()
		mutex.Lock()
		defer mutex.Unlock()
		if len(faults) > 0 {
			t.Errorf("the browser saw: %q", faults)
		}
	})
	check(t, chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				faults = append(faults, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, s.URL()+"/") {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		}
	}))
	opened := tab{t: t, ctx: ctx, base: s.URL()}
	opened.visit(path)
	return opened
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	check(b.t, chromedp.Do(ctx, actions...))
}

// visit returns once the page's script has run.
func (b tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
	b.await(textOf("#theme"), "Theme: ")
}

// press sends a key's text with the key, as a keyboard does. chromedp's own action types it even if the page has taken the key.
func (b tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		if len(events) == 3 {
			down.Text = events[1].Text
		}
		for _, event := range []input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			check(b.t, err)
		}
	}
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b.t, err)
	return value
}

// await waits until an expression's value holds a text. It bears with a page that is being replaced.
func (b tab) await(expression, want string) {
	b.t.Helper()
	sandboxtest.Eventually(b.t, func() error {
		have, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		if err == nil && !strings.Contains(have, want) {
			err = fmt.Errorf("%s is %q, want %q", expression, have, want)
		}
		return err
	})
}

func textOf(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)?.textContent", selector)
}

// keepScreenshot writes to the folder that TRELLIS_SCREENSHOTS names, if any.
func (b tab) keepScreenshot(name string) {
	b.t.Helper()
	if folder := os.Getenv("TRELLIS_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		check(b.t, err)
		check(b.t, os.WriteFile(filepath.Join(folder, strings.ReplaceAll(name, "/", "_")+".png"), picture, 0o600))
	}
}

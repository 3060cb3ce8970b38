// Package browser drives pages in headless Chromium, for tests.
package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"trapstreet/internal/testkit"
)

// Tab is one open page.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser that lasts as long as the test, and can reach loopback alone.
func Open(t *testing.T) Tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Need(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-proxy-server", true), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stopTimer := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); stopTimer() })
	return Tab{t, ctx}
}

func (b Tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testkit.Must(b.t, chromedp.Do(b.ctx, steps...))
}

// Go loads a page.
func (b Tab) Go(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// Type types into the form's field of this name.
func (b Tab) Type(name, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(`//main//*[@name="`+name+`"][not(@type="hidden")]`, text))
}

// Set gives a field of a form, such as a choice, a value in place of its own.
func (b Tab) Set(name, value string) {
	b.t.Helper()
	b.Eval(fmt.Sprintf(`document.querySelector("main [name=%s]").value = %q`, name, value))
}

// Press presses a button that stays on the page.
func (b Tab) Press(text string) {
	b.t.Helper()
	b.do(chromedp.Click(`(//main//button[normalize-space() = "` + text + `"])[1]`))
}

// Keys presses keys, wherever the focus is.
func (b Tab) Keys(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// Click follows the link or presses the button whose text starts so, and waits for the next page.
func (b Tab) Click(text string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx,
		chromedp.Click(`(//main//*[self::a or self::button][starts-with(normalize-space(), "`+text+`")])[1]`))
	testkit.Must(b.t, err)
}

// AwaitLink waits, across reloads, for a link whose address ends so.
func (b Tab) AwaitLink(ending string) {
	b.t.Helper()
	b.do(chromedp.WaitVisible(`//main//a[substring(@href, string-length(@href) - ` + strconv.Itoa(len(ending)-1) + `) = "` + ending + `"]`))
}

// Eval returns the value of an expression, as text.
func (b Tab) Eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	testkit.Must(b.t, err)
	return value
}

// Sees fails the test unless the page shows all these texts.
func (b Tab) Sees(texts ...string) {
	b.t.Helper()
	shown := b.Eval("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("the page lacks %q:\n%.3000s", text, shown)
		}
	}
}

// barOverflows tries the page's bar, if it has one, with text twice as large.
const barOverflows = `[...document.querySelectorAll(".top nav")].some((bar) => {
	bar.style.fontSize = "200%";
	const overflows = bar.scrollWidth > bar.clientWidth;
	bar.style.fontSize = "";
	return overflows;
})`

// Fits checks that the page does not scroll sideways on a phone or a desktop. With SCREENSHOTS
// set to a folder, it also saves the page there, light and dark.
func (b Tab) Fits(name string) {
	b.t.Helper()
	b.Eval("scrollTo(0, 0)")
	for _, screen := range []struct {
		name  string
		width int64
	}{{"phone", 360}, {"desktop", 1280}} {
		b.do(chromedp.EmulateViewport(screen.width, 1400))
		if b.Eval("document.documentElement.scrollWidth > innerWidth") == "true" {
			b.t.Errorf("%s is too wide for a %s", name, screen.name)
		}
		if b.Eval(barOverflows) == "true" {
			b.t.Errorf("big text pushes the bar of %s off a %s", name, screen.name)
		}
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			b.capture(filepath.Join(dir, name+"-"+screen.name))
		}
	}
}

func (b Tab) capture(stem string) {
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		testkit.Must(b.t, err)
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		testkit.Must(b.t, err)
		testkit.Must(b.t, os.WriteFile(stem+"-"+scheme+".png", image, 0o666))
	}
}

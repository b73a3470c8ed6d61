package readers

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sagasim/ui/report/export"
)

// missing skips a test whose tool is not installed, except in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(what)
	}
	t.Skip(what)
}

type browser struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		missing(t, "chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1300, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	// The driver waits without end for an element that is not there.
	ctx, giveUp := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) open(name, content string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate("file://" + path))
}

func evaluate[T any](b browser, script string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(err)
	}
	return result
}

// shows checks the text of all that a selector finds.
func (b browser) shows(selector string, want ...string) {
	b.Helper()
	got := evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => (e.innerText ?? e.textContent).trim())`, selector))
	if !slices.Equal(got, want) {
		b.Errorf("%s: got %q, want %q", selector, got, want)
	}
}

// click clicks the nth event that tells these words.
func (b browser) click(words string, n int) {
	b.Helper()
	b.do(chromedp.Click(fmt.Sprintf(`(//*[@data-beat][contains(., %q)])[%d]`, words, n)))
}

func TestThePageShowsTheDataAtAnEvent(t *testing.T) {
	const ledger, items = `[data-table="payment.ledger"] tbody `, `[data-table="stock.items"] tbody `
	b := startBrowser(t)
	b.open("run.html", write(t, named(t, "retry-charges-twice"), (*export.Report).HTML))
	b.shows(".status", "PASSED")
	b.shows(ledger+"tr", "o1\t30", "o1\t30")
	b.click("commits reserve", 1)
	b.shows(ledger + "tr")
	b.shows(items+".changed", "109")
	b.shows(items+".changed del", "10")
	b.shows(items+".writer", "* o1")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.shows(items + ".changed")
	b.do(chromedp.KeyEvent(kb.ArrowUp), chromedp.KeyEvent(kb.ArrowLeft))
	b.shows(items+"tr", "book\t10\t10")
	b.click("commits charge", 2)
	b.shows(ledger+".writer", "* o1", "* o1")
	b.click("ends the saga", 1)
	b.shows(ledger+".writer", "", "")

	b.shows(".marked")
	b.do(chromedp.Click(chromedp.CSS(".finding button")))
	b.shows(".marked .time", "160ms", "1.26s", "1.26s")
}

func TestThePageShowsATableLostAndRebuilt(t *testing.T) {
	b := startBrowser(t)
	b.open("run.html", write(t, named(t, "event-store-rebuilds-the-credit"), (*export.Report).HTML))
	for words, want := range map[string]bool{"loses its tables": true, "rebuilds its tables": false} {
		b.click(words, 1)
		if got := evaluate[string](b, `byId("data").innerText`); strings.Contains(got, "lost in the crash") != want {
			t.Errorf("once it %s: %s", words, got)
		}
	}
}

func TestThePageFitsAPhoneAndNeedsNoScript(t *testing.T) {
	b := startBrowser(t)
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(360, 700))
	b.open("run.html", write(t, named(t, "retry-charges-twice"), (*export.Report).HTML))
	b.shows("#data table:nth-of-type(1) tbody tr", "book\t10\t9")
	if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 360 {
		t.Errorf("the page is %d wide", width)
	}
}

func TestMarkupStaysTextInThePage(t *testing.T) {
	b := startBrowser(t)
	b.open("run.html", write(t, named(t, markupName), (*export.Report).HTML))
	b.click("commits <u>", 1)
	b.shows("h1", markupName+" FAILED")
	b.shows("#data section:first-child :is(th, td:first-child)", "</th><b>", "</script><script>ran=1</script>",
		`<img src=x onerror=ran=1>; #35; "q" 'r' &amp; ]]> %%{init}%% $$x$$\nend\x1b[31m\uffff 日本語`)
	b.shows("#verdict tbody tr:first-child td", "✗", "SELECT '<img src=x onerror=ran=1>'", "'</td><b>'", "'<img src=x onerror=ran=1>'")
	b.shows("img, i, u, s, b:not(.accent), script:nth-of-type(3)")
	// Even a script that did get into the page would be stopped by its policy.
	if evaluate[bool](b, `document.body.append(make("script", "", "ran=1")); "ran" in window`) {
		t.Error("an injected script ran")
	}
}

func TestSVGIsDrawnWithinItsEdges(t *testing.T) {
	b := startBrowser(t)
	for _, name := range []string{"retry-charges-twice", "paid-then-refunded-choreography", "monolith-rolls-back", "rush", markupName} {
		b.open("run.svg", write(t, named(t, name), (*export.Report).SVG))
		boxes := evaluate[[]bool](b, `{
			const edge = document.documentElement.getBoundingClientRect();
			[...document.querySelectorAll("text")].filter(e => e.textContent).map(e => e.getBoundingClientRect())
				.map(r => r.width > 0 && r.left >= edge.left && r.right <= edge.right && r.bottom <= edge.bottom)
		}`)
		if len(boxes) == 0 || slices.Contains(boxes, false) {
			t.Errorf("%s: text %d of %d is not in the picture", name, slices.Index(boxes, false), len(boxes))
		}
	}
}

func TestMermaidTakesEveryDiagram(t *testing.T) {
	library, err := os.ReadFile("testdata/node_modules/mermaid/dist/mermaid.min.js")
	if err != nil {
		missing(t, "Mermaid is not installed: run `npm install --no-package-lock` in ui/report/export/readers/testdata")
	}
	b := startBrowser(t)
	b.open("blank.html", "<!doctype html><body>")
	evaluate[chromedp.Void](b, string(library))
	quoted := func(text string) []byte {
		literal, _ := json.Marshal(text) // A string always has a JSON form.
		return literal
	}
	complaint := func(text string) string {
		return evaluate[string](b, fmt.Sprintf(`mermaid.parse(%s).then(() => "", String)`, quoted(text)))
	}
	if complaint("sequenceDiagram\n a->>b: x; y") == "" {
		t.Fatal("the parser takes a broken diagram")
	}
	for _, sc := range suite(t) {
		if text := write(t, sc, (*export.Report).Mermaid); complaint(text) != "" || len(text) > 50_000 {
			t.Errorf("%s: %d bytes: %s", sc.Name, len(text), complaint(text))
		}
	}
	for name, wanted := range map[string][]string{
		"retry-charges-twice": {"charge #2", "charge timed out", "FINDING duplicate-effect@charge"},
		"rush":                {"Cut short here"},
		markupName:            {markupName, "倉庫", "<s>1 <u>;%%", "<s>2 end", "FINDING invariant:</title><s>"},
	} {
		drawn := evaluate[string](b, fmt.Sprintf(`mermaid.render("m", %s).then(({svg}) => {
			document.body.innerHTML = svg;
			return [...document.querySelectorAll("text")].map(e => e.textContent).join("\n");
		})`, quoted(write(t, named(t, name), (*export.Report).Mermaid))))
		for _, want := range wanted {
			if !strings.Contains(drawn, want) {
				t.Errorf("%s: no %q in\n%s", name, want, drawn)
			}
		}
	}
	b.shows("img, u, s, script")
}

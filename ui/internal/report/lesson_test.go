package report

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/samples"
)

func timelineOf(t *testing.T, text, list string) *timeline.Timeline {
	t.Helper()
	steps, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: []byte(text)}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	calls, err := passes.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	if steps, err = passes.Run(t.Context(), steps, calls, passes.Options{}); err != nil {
		t.Fatal(err)
	}
	return steps
}

func slidesOf(t *testing.T, l Lesson, format Format) string {
	t.Helper()
	text, err := Slides(t.Context(), l, format)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

const hostileName = "</text></svg><script>document.title=1</script><img src=x>"

// hostileGraph is irreducible, so that its names get into sentences, notes and new blocks.
const hostileGraph = `digraph "</title><img src=x>" { a -> "<img src=x>"; a -> "` + "`<b>`*[a](b)" + `";
	"<img src=x>" -> "` + "`<b>`*[a](b)" + `" -> "<img src=x>" -> "` + hostileName + `" }`

func TestEveryStepOfASampleHasASlideWithAPicture(t *testing.T) {
	for _, sample := range samples.All() {
		if sample.Passes == "" {
			continue
		}
		data, _ := sample.Data() // timelineOf fails without it
		steps := timelineOf(t, string(data), sample.Passes)
		slides := strings.Split(slidesOf(t, Lesson{Steps: steps}, HTML), "<section")[1:]
		if len(slides) != steps.Len() {
			t.Fatalf("%s has %d slides for %d steps", sample.Name, len(slides), steps.Len())
		}
		for n, slide := range slides {
			if !strings.Contains(slide, "<text") || !strings.Contains(slide, sentence(hypertext{}, steps.Step(n).Reason)) {
				t.Errorf("%s: slide %d lacks its picture or its reason", sample.Name, n)
			}
		}
	}
}

func TestASlideMarksNewBlocksAndEdges(t *testing.T) {
	l := Lesson{Steps: timelineOf(t, "a -> b; a -> c; b -> c; c -> b; b -> d", "split-nodes")}
	marks := map[Format][]string{HTML: {">+ c", `stroke-width="4"`}, Markdown: {`["#43; c`, "linkStyle"}}
	for format, wanted := range marks {
		text := slidesOf(t, l, format)
		before, after := text[:strings.LastIndex(text, "Before")], text[strings.LastIndex(text, "After"):]
		for _, mark := range wanted {
			if strings.Contains(before, mark) || !strings.Contains(after, mark) {
				t.Errorf("%s is not in just the last step:\n%s", mark, text)
			}
		}
	}
}

func TestTooManySlidesAreRefused(t *testing.T) {
	chain := []byte("start")
	for i := range mostSlides {
		chain = fmt.Append(chain, " -> b", i)
	}
	_, err := Slides(t.Context(), Lesson{Steps: timelineOf(t, string(chain), "t1t2")}, HTML)
	if err == nil || !strings.Contains(err.Error(), "the limit is 500") {
		t.Error(err)
	}
}

func TestNamesStayTextInMarkdownSlides(t *testing.T) {
	l := Lesson{Steps: timelineOf(t, hostileGraph, "t1t2,structurize"), Title: hostileName}
	unescaped := regexp.MustCompile(`\\[[:punct:]]`).ReplaceAllString(slidesOf(t, l, Markdown), "")
	if words := prose(t, unescaped); strings.ContainsAny(words, "<[") {
		t.Errorf("outside code:\n%s", words)
	}
}

// probe presses keys, and leaves what it saw as the page's only content.
const probe = `<script>
const seen = [];
for (const key of ["x", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowLeft", "End", "ArrowRight", "Home"]) {
  dispatchEvent(new KeyboardEvent("keydown", {key}));
  seen.push([...document.querySelectorAll("section")].filter(s => s.offsetHeight).map(s => s.id).join("+"));
}
const count = selector => document.querySelectorAll(selector).length;
const text = [...document.querySelectorAll("article, section")].map(e => e.textContent).join();
document.body.textContent = "shown " + seen + "; foreign " + count("img, b") + "; scripts " + count("script") + "; " +
  document.title + text;
</script>`

func browse(t *testing.T, page string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, []byte(page+probe), 0o600); err != nil {
		t.Fatal(err)
	}
	dom := peertest.Run(t, nil, "chromium", "--headless", "--no-sandbox", "--disable-gpu",
		"--disable-background-networking", "--disable-component-update", "--dump-dom", "file://"+path)
	_, body, _ := strings.Cut(string(dom), "<body")
	return html.UnescapeString(body)
}

func TestInABrowserKeysMoveAndNamesStayText(t *testing.T) {
	steps := timelineOf(t, hostileGraph, "dominators,structurize")
	got := browse(t, slidesOf(t, Lesson{Steps: steps, Title: hostileName}, HTML))
	want := fmt.Sprintf("shown 0,0,1,2,1,%d,%[1]d,0; foreign 0; scripts 2; %s", steps.Len()-1, hostileName)
	if !strings.Contains(got, want) || !strings.Contains(got, "`<b>`*[a](b)") {
		t.Errorf("want %s in:\n%.2000s", want, got)
	}
}

func TestInABrowserAFindingKeepsNamesAsText(t *testing.T) {
	program := strings.ReplaceAll(hostile, "</details>", "</pre><img src=x>")
	steps, err := load.Timeline(t.Context(), []load.Input{
		{Name: "a.ll", Data: []byte(strings.Replace(program, "N", "1", 1))},
		{Name: "<b>.ll", Data: []byte(strings.Replace(program, "N", "2", 1))},
	}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := triage.Search(t.Context(), steps, triage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	page, err := Triage(t.Context(), steps, r, hostileName, Options{Format: HTML})
	if err != nil || !strings.Contains(string(page), "<svg") {
		t.Fatalf("%v\n%s", err, page)
	}
	got := browse(t, string(page))
	for _, want := range []string{"foreign 0; scripts 1", "<b>.ll changes a result", hostileName} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in:\n%.2000s", want, got)
		}
	}
}

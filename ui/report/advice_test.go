package report

import (
	"context"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/search"
)

func TestAdviceAfterAnInterruptedTimedRun(t *testing.T) {
	file, err := scenarios.Parse("s.toml", []byte("[[scenario]]\nname = 'a'\nstart.count = 5000\nexplore.runs = 1"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	advice, err := search.Advise(ctx, file.Scenarios[0], search.Options{})
	if err != nil || advice.Broken.Search != nil {
		t.Fatalf("want a run that stopped before its search, got %v", err)
	}
	var text, json strings.Builder
	if err := AdviceText(&text, Style{Width: 100}, &Advice{Advice: advice}); err != nil || !strings.Contains(text.String(), "INCOMPLETE") {
		t.Error(err, text.String())
	}
	if err := AdviceJSON(&json, &Advice{Advice: advice}); err != nil || !strings.Contains(json.String(), `"status":"incomplete"`) {
		t.Error(err, json.String())
	}
}

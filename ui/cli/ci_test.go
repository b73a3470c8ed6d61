package cli

import (
	"bytes"
	"encoding/xml"
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestPageShowsTheWorkflow(t *testing.T) {
	workflow, err := os.ReadFile("../../docs/sagas.yml")
	if err != nil {
		t.Fatal(err)
	}
	if page, err := os.ReadFile("../../docs/ci.md"); err != nil || !bytes.Contains(page, []byte("```yaml\n"+string(workflow)+"```\n")) {
		t.Error("docs/ci.md does not show docs/sagas.yml as it is", err)
	}
}

func TestBuildWithoutCgoSaysOnlyWhatIsMissing(t *testing.T) {
	cmd := exec.Command("go", "build", "-o", os.DevNull, "sagasim")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	said, err := cmd.CombinedOutput()
	if err == nil || bytes.Count(said, []byte("\n")) != 1 || !bytes.Contains(said, []byte("Install a C compiler")) {
		t.Errorf("got %v: %s", err, said)
	}
}

// wellFormed runs `wellformed`: what was just printed must be XML.
func wellFormed(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(xml.Unmarshal([]byte(ts.ReadFile("stdout")), &struct{}{}))
}

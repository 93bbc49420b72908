package hashjit_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"hashjit"
)

func TestTheLibraryDescribesItself(t *testing.T) {
	if version := hashjit.Version(); !regexp.MustCompile(`^\d+\.\d+\.\d+$`).MatchString(version) {
		t.Errorf("the version is %q", version)
	}
	backend := ok(hashjit.Backends())[0]
	h := ok(hashjit.Compile("sha256", "backend="+backend))
	if text := ok(h.Explain("chain", hashjit.FormatText)); !strings.Contains(text, backend) {
		t.Errorf("%s isn't in:\n%s", backend, text)
	}
	if text := ok(h.Explain("", hashjit.FormatJSON)); !json.Valid([]byte(text)) {
		t.Errorf("this is no JSON:\n%s", text)
	}
}

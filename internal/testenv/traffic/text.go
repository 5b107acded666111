package traffic

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// GoSource returns code and prose that we did not write, and that every machine with Go has.
func GoSource() (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	tree := os.DirFS(filepath.Join(string(bytes.TrimSpace(root)), "src"))
	for _, pattern := range []string{"net/*.go", "net/*/*.go", "go/*/*.go", "encoding/*/*.go", "cmd/go/*.go", "cmd/go/internal/*/*.go", "cmd/*/*.md"} {
		names, _ := fs.Glob(tree, pattern)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			content, err := fs.ReadFile(tree, name)
			if err != nil {
				return "", err
			}
			text.Write(content)
		}
	}
	return text.String(), nil
}

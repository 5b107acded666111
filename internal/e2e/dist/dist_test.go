// Package dist tests the program as people get it, away from its source. Nothing is installed on the machine.
package dist

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"callwatch/internal/testenv"
	"callwatch/internal/testenv/binary"
	"callwatch/internal/testenv/process"
	"callwatch/schemas"
)

const checkout = "../../.."

// need skips the test unless it has the time and the tools.
func need(t *testing.T, tools ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds and runs the program")
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			testenv.Unavailable(t, err)
		}
	}
}

// run returns what a command prints in a folder.
func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	testenv.Must(t, err)
	return string(text)
}

func only(t *testing.T, pattern ...string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(pattern...))
	if len(found) != 1 {
		t.Fatalf("%s matches %q", filepath.Join(pattern...), found)
	}
	return found[0]
}

func TestTheRelease(t *testing.T) {
	need(t, "dpkg-deb", "dpkg-shlibdeps")
	release, root := t.TempDir(), t.TempDir()
	run(t, checkout, "deploy/release/build.sh", release)
	if checked := run(t, release, "sha256sum", "--check", "SHA256SUMS"); strings.Count(checked, "\n") != 2 {
		t.Errorf("the checksums cover\n%s", checked)
	}
	version := regexp.MustCompile(`(?m)^## (\S+)`).FindStringSubmatch(read(t, checkout, "CHANGELOG.md"))[1]
	run(t, root, "dpkg-deb", "--raw-extract", only(t, release, "callwatch_"+version+"_*.deb"), ".")
	program := filepath.Join(root, "usr/bin/callwatch")

	t.Run("the package runs the demo", func(t *testing.T) { checkDemo(t, program) })
	t.Run("the package's service starts", func(t *testing.T) { checkService(t, root) })
	t.Run("the archive holds the same program, and the licences", func(t *testing.T) {
		dir := t.TempDir()
		run(t, dir, "tar", "-xzf", only(t, release, "*.tar.gz"))
		run(t, dir, "cmp", program, only(t, dir, "*", "callwatch"))
		notices := read(t, only(t, dir, "*", "NOTICES"))
		if bare := regexp.MustCompile(`==== (\S+)\s+====`).FindString(notices); bare != "" || !strings.Contains(notices, "DuckDB") {
			t.Errorf("a licence is missing: %q", bare)
		}
	})
}

// checkService does what dpkg and systemd would.
func checkService(t *testing.T, root string) {
	run(t, root, "env", "DPKG_ROOT="+root, "DEBIAN/postinst", "configure")
	environment := strings.Fields(read(t, root, "etc/callwatch/environment"))
	if info, err := os.Stat(filepath.Join(root, "etc/callwatch/environment")); err != nil || info.Mode() != 0o600 {
		t.Errorf("others can read the token: %v", err)
	}
	unit := read(t, root, "lib/systemd/system/callwatch.service")
	setting := func(name string) string { return regexp.MustCompile(name + `=(.*)`).FindStringSubmatch(unit)[1] }
	words := strings.Fields(strings.NewReplacer("${STATE_DIRECTORY}", t.TempDir(), "/etc/", root+"/etc/").Replace(setting("ExecStart")))
	service := start(t, append(environment, setting("Environment")), filepath.Join(root, "usr/bin", words[0]), words[1:]...)
	token := strings.TrimPrefix(environment[0], "CALLWATCH_ADMIN_TOKEN=")
	run(t, root, "usr/bin/callwatch", "tokens", "--url", service.URL, "--token", token)
	if journal := service.Output(); strings.Contains(journal, token) || strings.Contains(journal, "code=") {
		t.Errorf("a secret would be in the journal:\n%s", journal)
	}
}

func TestGoInstallInAClone(t *testing.T) {
	need(t, "git")
	repository, err := filepath.Abs(checkout)
	testenv.Must(t, err)
	if _, err := os.Stat(filepath.Join(repository, ".git")); err != nil {
		testenv.Unavailable(t, err)
	}
	clone, bin := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--quiet", "--depth=1", "file://"+repository, ".")
	commit := run(t, clone, "git", "rev-parse", "HEAD")[:12]
	run(t, clone, "env", "GOBIN="+bin, "go", "install", "-buildvcs=true", "./cmd/callwatch")
	testenv.Must(t, os.RemoveAll(clone))

	if version := run(t, bin, "./callwatch", "version"); !strings.Contains(version, commit) || !strings.Contains(version, "With the embedded store") {
		t.Errorf("the version of %s is\n%s", commit, version)
	}
	checkDemo(t, filepath.Join(bin, "callwatch"))
}

// start runs a server in an empty folder, with no other environment than the one given.
func start(t *testing.T, environment []string, program string, args ...string) *binary.Server {
	t.Helper()
	address, err := process.FreeAddress()
	testenv.Must(t, err)
	cmd := exec.Command(program, append(args, "--listen", address)...)
	cmd.Dir, cmd.Env = t.TempDir(), append(environment, "TMPDIR="+t.TempDir())
	running, err := process.Start(cmd, filepath.Join(t.TempDir(), "log"))
	testenv.Must(t, err)
	t.Cleanup(running.Kill)
	server := &binary.Server{Process: running, URL: "http://" + address}
	testenv.Must(t, server.Await(server.Ready))
	return server
}

func checkDemo(t *testing.T, program string) {
	demo := start(t, []string{"CALLWATCH_ADMIN_TOKEN=" + binary.Token}, program, "demo")
	testenv.Must(t, demo.Await(func() error {
		findings, err := binary.List[schemas.Finding](demo, "/v1/findings")
		if !slices.ContainsFunc(findings, func(f schemas.Finding) bool { return f.Severity == schemas.Critical }) {
			return errors.Join(fmt.Errorf("none of %d findings is critical", len(findings)), err)
		}
		return nil
	}))
	page, err := demo.Do(http.MethodGet, "/", nil)
	testenv.Must(t, err)
	script := regexp.MustCompile(`/assets/[^"]+\.js`).Find(page)
	if code, err := demo.Do(http.MethodGet, string(script), nil); err != nil || !strings.Contains(string(code), "/v1/incidents") {
		t.Errorf("the console's script %q is not served: %v", script, err)
	}
}

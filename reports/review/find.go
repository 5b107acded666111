package review

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// usualFiles are where clients keep their settings, under a project's, the user's or the system's settings folder.
var usualFiles = []string{
	".mcp.json", "mcp.json", ".claude.json", ".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml",
	".cursor/mcp.json", ".vscode/mcp.json", ".vscode/settings.json", ".gemini/settings.json", ".zed/settings.json",
	".roo/mcp.json", ".kiro/settings/mcp.json", ".codeium/windsurf/mcp_config.json", ".devcontainer/devcontainer.json",
	"opencode.json", "opencode.jsonc", "opencode/opencode.jsonc",
	"Claude/claude_desktop_config.json", "Code/User/mcp.json", "Code/User/settings.json", "zed/settings.json", "opencode/opencode.json",
	"Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
}

// UsualFiles returns those of the clients' files that exist directly under the folders.
func UsualFiles(folders ...string) (files []string) {
	var seen []os.FileInfo
	for _, folder := range folders {
		for _, name := range usualFiles {
			path := filepath.Join(folder, name)
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() && !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				files, seen = append(files, path), append(seen, info)
			}
		}
	}
	return files
}

// FilesUnder returns the clients' files at any depth of a folder, and tells of the folders that it cannot read.
func FilesUnder(folder string, problem func(error)) (files []string) {
	// With the separator, a link to a folder is followed.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			problem(err)
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv"}, entry.Name()):
			return fs.SkipDir
		case isUsual(path):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, path)
			}
		}
		return nil
	})
	return files
}

func isUsual(path string) bool {
	name := filepath.Base(path)
	if strings.Contains(name, "mcp") && (strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".jsonc")) || name == "claude_desktop_config.json" {
		return true
	}
	return slices.ContainsFunc(usualFiles, func(usual string) bool { return strings.HasSuffix("/"+filepath.ToSlash(path), "/"+usual) })
}

package cli

import (
	"cmp"
	"runtime/debug"
)

// version is set by the linker, in a release.
var version string

// versionText is the release, or else what Go has recorded of the commit.
func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}

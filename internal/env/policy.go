package env

import (
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/proc"
)

// Policy declares what steps may do. A sandbox allows this and the system's programs, and nothing
// else. A container has its own programs, and takes Read, Hide, Need and Proxy. The host enforces only the Limits.
// All paths are absolute paths of the host.
type Policy struct {
	// Read are files and folders that are seen where they are, as far as they exist.
	Read []string
	// Tools are folders of programs. They come with all that those programs need to run.
	Tools []string
	// Write are folders whose changes last.
	Write []string
	// Extend are readable folders that can be added to for the length of one case.
	Extend []string
	// Mounts are folders that are seen at another place.
	Mounts []Mount
	// Scratch are empty folders in memory.
	Scratch []Scratch
	// Cache is a folder for the downloads of package managers, if there is to be one.
	Cache string

	// Hide lists what stays out of sight even inside the above. It is told what would be seen,
	// and is a function because it searches, which the host has no use for.
	Hide func(visible func(path string) bool) []string
	// Protect lists paths that must go on leading to the same content, or to nothing, even inside
	// a folder that can be written. It is a function for the same reason.
	Protect func() []string
	// Reserve is Protect for folders that are usually absent, and that may be there empty for a while.
	Reserve []string
	// Need are paths without which no step could work. Hiding one is a Masked error.
	Need []string

	// Without a Network, Proxy still lets a step reach the proxy.
	Network, Proxy bool
	// StandInKeys keeps the providers' keys from steps. They get stand-ins, which the proxy replaces in their calls.
	StandInKeys bool
	// Filtered denies the system calls that only an attack on the kernel, or a word with another sandbox, has a use for.
	Filtered bool
	Limits   proc.Limits
}

// Mount is a folder of the host at another place.
type Mount struct {
	Source, At string
	Writable   bool
}

// Scratch is an empty folder that holds up to Bytes, or any number for 0.
type Scratch struct {
	At    string
	Bytes int64
}

// Masked is the error for a path that a policy both needs and hides.
type Masked string

func (m Masked) Error() string { return "the sandbox masks " + paths.Short(string(m)) }

// SystemFiles are what programs need of /etc, which also holds secrets.
func SystemFiles() (files []string) {
	for name := range strings.FieldsSeq("ld.so.cache alternatives ssl/certs pki passwd group localtime resolv.conf hosts nsswitch.conf") {
		files = append(files, "/etc/"+name)
	}
	return files
}

// UserLibraries are where a user's own installations of Python and Rust keep what their programs load.
func UserLibraries(home string) []string {
	return []string{home + "/.local/lib", home + "/.local/share/uv/python", home + "/.rustup"}
}

package bwrap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// deniedCalls fail as if the kernel lacked them, which is what programs have a fallback for.
var deniedCalls = []uint32{
	// Namespaces and mounts. A filter cannot read the flags of clone3.
	unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_CLONE3, unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT,
	unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR, unix.SYS_OPEN_BY_HANDLE_AT,
	// Large parts of the kernel.
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_IO_URING_SETUP, unix.SYS_SYSLOG,
	unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD,
	// Other processes.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	// What sandboxes share: the user's keyring, and the use of files that they all see.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_INOTIFY_ADD_WATCH, unix.SYS_FANOTIFY_INIT, unix.SYS_MINCORE, unix.SYS_CACHESTAT,
}

var (
	// lockCommands are those of fcntl by which a lock on a shared file, or its use, could be felt.
	lockCommands = []uint32{unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW, unix.F_OFD_GETLK, unix.F_OFD_SETLK, unix.F_OFD_SETLKW, unix.F_SETLEASE, unix.F_NOTIFY}
	// socketFamilies stay within the sandbox's own network. Vsock, for one, would not.
	socketFamilies = []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	architectures  = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}
)

// Offsets in struct seccomp_data. Both architectures have an argument's low half first.
const (
	callNumber, architecture      = 0, 4
	firstArgument, secondArgument = 16, 24
)

// What becomes of a call.
const (
	allow   = unix.SECCOMP_RET_ALLOW
	deny    = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	pretend = unix.SECCOMP_RET_ERRNO // it does nothing, and succeeds: SQLite and uv need their locks to
)

// x32Calls is the bit of another table of calls on amd64.
const x32Calls = 0x40000000

type program = []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func end(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

// when does some steps if the loaded word passes a test. They must end the program.
func when(test uint16, value uint32, steps ...program) program {
	body := slices.Concat(steps...)
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func endIfAmong(values []uint32, action uint32) (steps program) {
	for _, value := range values {
		steps = append(steps, when(unix.BPF_JEQ, value, end(action))...)
	}
	return steps
}

func filter(native uint32) program {
	ofNative := slices.Concat(
		load(callNumber),
		when(unix.BPF_JGE, x32Calls, end(deny)),
		endIfAmong(deniedCalls, deny),
		when(unix.BPF_JEQ, unix.SYS_FLOCK, end(pretend)),
		when(unix.BPF_JEQ, unix.SYS_FCNTL, load(secondArgument), endIfAmong(lockCommands, pretend), end(allow)),
		when(unix.BPF_JEQ, unix.SYS_CLONE, load(firstArgument), when(unix.BPF_JSET, unix.CLONE_NEWUSER, end(deny)), end(allow)),
		when(unix.BPF_JEQ, unix.SYS_SOCKET, load(firstArgument), endIfAmong(socketFamilies, allow), end(deny)),
		end(allow),
	)
	return slices.Concat(load(architecture), when(unix.BPF_JEQ, native, ofNative), end(deny))
}

// openFilter returns the seccomp program as bwrap reads it: once, from a descriptor.
func openFilter() (*os.File, error) {
	native, isKnown := architectures[runtime.GOARCH]
	if !isKnown {
		return nil, fmt.Errorf("there is no seccomp filter for %s\nuse an amd64 or arm64 machine", runtime.GOARCH)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return reader, errors.Join(binary.Write(writer, binary.NativeEndian, filter(native)), writer.Close())
}

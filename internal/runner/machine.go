package runner

import (
	"context"
	"runtime"

	"github.com/joho/godotenv"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"golang.org/x/sys/unix"

	"trapstreet/internal/report"
)

// describeMachine finds out what it can; whatever it cannot is left empty.
func describeMachine(ctx context.Context) *report.Machine {
	var machine report.Machine
	var name unix.Utsname
	if unix.Uname(&name) == nil {
		system := unix.ByteSliceToString(name.Sysname[:])
		machine.OS = report.Text(system)
		machine.Kernel = report.Text(system + " " + unix.ByteSliceToString(name.Release[:]))
		machine.Arch = report.Text(unix.ByteSliceToString(name.Machine[:]))
	}
	if runtime.GOOS == "darwin" {
		machine.OS = "macOS"
	}
	if release, _ := godotenv.Read("/etc/os-release"); release["PRETTY_NAME"] != "" {
		machine.OS = report.Text(release["PRETTY_NAME"])
	}
	if processors, _ := cpu.InfoWithContext(ctx); len(processors) > 0 {
		machine.CPU.Model = report.Text(processors[0].ModelName)
	}
	machine.CPU.CoresPhysical, _ = cpu.CountsWithContext(ctx, false)
	machine.CPU.CoresLogical, _ = cpu.CountsWithContext(ctx, true)
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		machine.MemoryBytes = memory.Total
	}
	return &machine
}

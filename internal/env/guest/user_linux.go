package guest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// user is who a command runs as. Root needs no credential.
type user struct {
	home       string
	credential *syscall.Credential
}

// lookUp reads the image's own files. Package os/user could ask the host's C library, whose modules are not there.
func lookUp(written string) (user, error) {
	name, group, _ := strings.Cut(cmp.Or(written, "0"), ":")
	who, credential := user{home: "/"}, &syscall.Credential{}
	account, known := entry("/etc/passwd", name)
	if known && len(account) > 5 {
		name = account[0]
		who.home = account[5]
		group = cmp.Or(group, account[3])
	} else if name == "root" || name == "0" {
		who.home, account = "/root", []string{"", "", "0"}
	}
	groupEntry, _ := entry("/etc/group", cmp.Or(group, "0"))
	uid, errUser := strconv.ParseUint(account[2], 10, 32)
	gid, errGroup := strconv.ParseUint(groupEntry[2], 10, 32)
	if errUser != nil || errGroup != nil {
		return who, fmt.Errorf("the image has no user %q", written)
	}
	credential.Uid = uint32(uid)
	credential.Gid = uint32(gid)
	if uid == 0 && gid == 0 {
		return who, nil
	}
	for _, fields := range table("/etc/group") {
		if id, err := strconv.ParseUint(fields[2], 10, 32); err == nil && slices.Contains(strings.Split(fields[3], ","), name) {
			credential.Groups = append(credential.Groups, uint32(id))
		}
	}
	who.credential = credential
	return who, nil
}

// entry finds the line with a name or a number. Without one, it gives a line that has the key for its number.
func entry(file, key string) (fields []string, found bool) {
	for _, fields := range table(file) {
		if fields[0] == key || fields[2] == key {
			return fields, true
		}
	}
	return []string{"", "", key}, false
}

func table(file string) (lines [][]string) {
	text, _ := os.ReadFile(file)
	for line := range strings.SplitSeq(string(text), "\n") {
		if fields := strings.Split(line, ":"); len(fields) > 3 {
			lines = append(lines, fields)
		}
	}
	return lines
}

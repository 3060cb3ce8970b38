package hub

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
)

// OWASP's minimum for argon2id. Each hash records its own, so these can be raised.
const (
	argonKiB    = 19 << 10
	argonPasses = 2
	argonLanes  = 1
)

const (
	shortestPassword = 8
	longestPassword  = 1000
)

// hashing keeps a burst of sign-ins from taking 19 MiB each.
var hashing = make(chan struct{}, 2)

func argon(password string, salt []byte, kib, passes uint32, lanes uint8) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	encode := base64.RawStdEncoding.EncodeToString
	key := argon2.IDKey([]byte(password), salt, passes, kib, lanes, 32)
	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=%d$%s$%s", argon2.Version, kib, passes, lanes, encode(salt), encode(key))
}

func hashPassword(password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < shortestPassword || length > longestPassword {
		return "", Refuse(Invalid, "a password needs %d to %d characters", shortestPassword, longestPassword)
	}
	return argon(password, []byte(rand.Text()), argonKiB, argonPasses, argonLanes), nil
}

// passwordMatches takes as long when there is no hash, so that timing reveals no account.
func passwordMatches(hash, password string) bool {
	var salt []byte
	kib := uint32(argonKiB)
	passes := uint32(argonPasses)
	lanes := uint8(argonLanes)
	if parts := strings.Split(hash, "$"); len(parts) == 6 {
		_, _ = fmt.Sscanf(parts[3], "m=%d,t=%d,p=%d", &kib, &passes, &lanes)
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4])
	}
	return subtle.ConstantTimeCompare([]byte(argon(password, salt, kib, passes, lanes)), []byte(hash)) == 1
}

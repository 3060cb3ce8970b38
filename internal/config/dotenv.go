package config

import (
	"strings"

	"github.com/joho/godotenv"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
)

const maxEnvFileBytes = 1 << 20

// dollar stands in for $ while godotenv reads, or it would expand the $ in a password to nothing.
const dollar = "\uF8F0"

var dotenvLine = lazyregexp.New(`^\s*(#.*|(export\s+)?[\w.]+\s*[=:].*)?$`)

// LoadEnvFile reads a dotenv file. Values are taken as written: $NAME is not expanded.
func LoadEnvFile(file string) (map[string]string, error) {
	text, err := textfile.Read(file, maxEnvFileBytes)
	if err != nil {
		return nil, Pos{File: file}.Problem("%v\ncheck --env-file, or env_file in %s", paths.Cause(err), SolutionFile)
	}
	variables, err := godotenv.Unmarshal(strings.ReplaceAll(string(text), "$", dollar) + "\n")
	if _, nameless := variables[""]; err != nil || nameless {
		// The library's message quotes the file, secrets and all.
		for i, line := range strings.Split(string(text), "\n") {
			if !dotenvLine.MatchString(line) {
				return nil, Pos{file, i + 1, 1}.Problem("this line is not NAME=value\ncorrect it, or start it with #")
			}
		}
		return nil, Pos{File: file}.Problem("a value has an open quote\nclose it")
	}
	for name, value := range variables {
		variables[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return variables, nil
}

package config

import (
	"errors"
	"strconv"
	"strings"
)

// AutoJobs stands for as many cases at a time as their models can take.
const AutoJobs = -1

// ParseJobs reads a number of cases at a time, or auto.
func ParseJobs(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return AutoJobs, nil
	}
	jobs, err := strconv.Atoi(text)
	if err != nil || jobs < 1 {
		return 0, errors.New("it must be a whole number, 1 or more, or auto")
	}
	return jobs, nil
}

//go:build !linux

package bwrap

import (
	"errors"
	"os"
)

func openFilter() (*os.File, error) { return nil, errors.ErrUnsupported }

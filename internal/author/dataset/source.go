package dataset

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/author/dataset/table"
)

// patience is how long a download may go without a byte.
const patience = time.Minute

var (
	errLargeDownload = errors.New("it is larger than the limit of 512 MiB for a download\nuse a smaller part of the dataset")
	errStalled       = errors.New("nothing came for a minute\ntry again")
)

// source is a dataset's file on this machine.
type source struct {
	path string
	// name is noted in the task, and shown is for messages. Neither has an address's password or query, which may be a key.
	name, shown, sha256 string
	downloaded          bool
}

func (s source) remove() {
	if s.downloaded {
		_ = os.Remove(s.path)
	}
}

func isAddress(name string) bool { return strings.Contains(name, "://") }

// withoutSecrets leaves out an address's password and query.
func withoutSecrets(name string) string {
	address, err := url.Parse(name)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func fetch(ctx context.Context, from string, progress func(done, total int64)) (source, error) {
	if !isAddress(from) {
		s := source{path: from, name: filepath.Base(from), shown: from}
		if info, err := os.Stat(from); err == nil && !info.Mode().IsRegular() {
			return s, fmt.Errorf("%s is not a file\nsave the data in one", from)
		}
		file, err := os.Open(from)
		if err != nil {
			return s, fmt.Errorf("%s: %w", from, errors.Unwrap(err))
		}
		defer file.Close()
		s.sha256, err = copyHashed(io.Discard, file)
		return s, err
	}
	address, err := url.Parse(from)
	if err != nil {
		return source{}, errors.New("the file's address is not a URL")
	}
	s := source{name: withoutSecrets(from), downloaded: true}
	s.shown = s.name
	file, err := os.CreateTemp("", "tp-download-")
	if err != nil {
		return s, err
	}
	s.path = file.Name()
	s.sha256, err = download(ctx, address, file, progress)
	if err := errors.Join(err, file.Close()); err != nil {
		s.remove()
		return s, fmt.Errorf("%s: %w", s.shown, err)
	}
	return s, nil
}

func copyHashed(to io.Writer, from io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(io.MultiWriter(to, hash), from)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// checkScheme keeps others on the network from changing the answers, or the tests that are later run.
func checkScheme(address *url.URL) error {
	onThisMachine := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	if address.Scheme == "https" || address.Scheme == "http" && onThisMachine {
		return nil
	}
	return fmt.Errorf("%s://%s is not an https address\nuse https, or download the file and name its path", address.Scheme, address.Host)
}

func download(ctx context.Context, address *url.URL, to io.Writer, progress func(done, total int64)) (hash string, err error) {
	if err := checkScheme(address); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body := &arriving{stall: time.AfterFunc(patience, func() { cancel(errStalled) }), progress: progress}
	defer body.stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept-Encoding", "identity") // or the hash of a .gz might be that of its content
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 10 {
			return errors.New("it redirects more than 10 times")
		}
		return checkScheme(next.URL)
	}}
	reply, err := client.Do(request)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer reply.Body.Close()
	switch {
	case reply.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the server answered %s\ncheck the address; a file that needs a login must be downloaded first", reply.Status)
	case reply.ContentLength > table.MaxBytes:
		return "", errLargeDownload
	}
	body.Reader, body.total = reply.Body, reply.ContentLength
	if hash, err = copyHashed(to, body); errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the download broke off\ntry again")
	}
	return hash, err
}

// arriving watches the body of a download.
type arriving struct {
	io.Reader
	done, total int64
	stall       *time.Timer
	progress    func(done, total int64)
}

func (a *arriving) Read(buffer []byte) (int, error) {
	n, err := a.Reader.Read(buffer)
	a.stall.Reset(patience)
	a.done += int64(n)
	if a.done > table.MaxBytes {
		return n, errLargeDownload
	}
	if errors.Is(err, io.EOF) {
		a.total = a.done
	}
	if a.progress != nil && (a.done != a.total || err != nil) {
		a.progress(a.done, a.total)
	}
	return n, err
}

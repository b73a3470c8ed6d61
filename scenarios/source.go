package scenarios

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MB", MaxFileSize>>20)

// source is the text of a file, as clean UTF-8 with plain newlines.
type source struct {
	path, text string
	// starts holds the offset of each line.
	starts []int
}

func (s *source) pos(offset int) Pos {
	line, _ := slices.BinarySearch(s.starts, offset+1)
	return Pos{File: s.path, Line: line, source: s}
}

func (s *source) line(number int) string {
	if s == nil || number < 1 || number > len(s.starts) {
		return ""
	}
	line, _, _ := strings.Cut(s.text[s.starts[number-1]:], "\n")
	return line
}

// readFile stops just past the limit, so that a huge or endless file costs no more than a large one.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, MaxFileSize+1))
}

// reason is a file error without the path, which the mistake already shows.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// decode turns a file, however it was saved, into text. It gives nil after a mistake.
func (r *reader) decode(path string, data []byte) *source {
	if len(data) > MaxFileSize {
		r.fail(Pos{File: path}, "%v", errTooLarge)
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		r.fail(Pos{File: path}, "the file is not text: %v", err)
		return nil
	}
	s := &source{path: path, text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), starts: []int{0}}
	for i, c := range s.text {
		switch {
		case c == '\n':
			s.starts = append(s.starts, i+1)
		case c == 0:
			r.fail(s.pos(i), "the file is binary, or UTF-16 without a byte order mark; save it as UTF-8")
			return nil
		case c == utf8.RuneError && !strings.HasPrefix(s.text[i:], string(utf8.RuneError)):
			r.fail(s.pos(i), "this line is not valid UTF-8; save the file as UTF-8")
			return nil
		}
	}
	return s
}

// beside is the path that one file means by the name of another. A path from Windows works everywhere.
func beside(file, name string) string {
	path := filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// readNamedFile reads a file that another names. Opening a pipe or a terminal would wait for ever.
func readNamedFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	return readFile(path)
}

package serverlog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/kafvet/kafvet/internal/textfile"
)

const (
	chunkSize = 256 << 10
	// A gzip file may unpack to gzipAllowance plus maxRatio times its own size. Logs compress by a factor of 10 to 50, and
	// one endlessly repeated line by about 300.
	gzipAllowance = 1 << 30
	maxRatio      = 500
)

// open returns the file's text. A goroutine reads and unpacks it, so the caller is not stuck on a
// silent pipe once the context ends.
func (f File) open(ctx context.Context) io.ReadCloser {
	text, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		w.CloseWithError(f.copyText(w))
	}()
	return text
}

func (f File) copyText(w io.Writer) error {
	file, err := f.reader()
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	in := bufio.NewReader(file)
	if head, _ := in.Peek(2); string(head) == "\x1f\x8b" { // the next read repeats any error
		in = bufio.NewReader(&unpacker{packed: countingReader{Reader: in}, allowance: gzipAllowance})
	}
	head, err := skipLeadingZeros(in)
	if err != nil && !errors.Is(err, io.EOF) {
		_, _ = w.Write(head) // fails only if no one is reading
		return err
	}
	var text io.Reader = in
	switch format := archiveFormat(head); {
	case format != "" && (f.named || strings.Contains(path.Base(f.Path), "log")):
		return fmt.Errorf("it is a %s file, and kafvet unpacks only gzip; unpack it, or pipe it to --logs -", format)
	case textfile.MarkOf(head) != textfile.NoMark:
		text = textfile.NewReader(in)
	case !f.mayBeDamagedLog() && bytes.IndexByte(head, 0) >= 0:
		// This is most likely a topic's segment. Those are large, and their records may be anyone's logs.
		text = bytes.NewReader(head)
	}
	// Hiding WriteTo makes the copy use the large buffer.
	_, err = io.CopyBuffer(w, struct{ io.Reader }{text}, make([]byte, chunkSize))
	return err
}

// skipLeadingZeros skips the zeros that logrotate's copytruncate leaves at the start of a file, and
// peeks at what follows.
func skipLeadingZeros(in *bufio.Reader) ([]byte, error) {
	for {
		head, err := in.Peek(in.Size())
		zeros := len(head) - len(bytes.TrimLeft(head, "\x00"))
		if zeros == 0 || err != nil && !errors.Is(err, io.EOF) {
			return head, err
		}
		_, _ = in.Discard(zeros) // they are in the buffer
	}
}

func archiveFormat(head []byte) string {
	formats := map[string]string{"PK\x03\x04": "zip", "\x28\xb5\x2f\xfd": "zstd", "\xfd7zXZ": "xz", "BZh": "bzip2"}
	for magic, format := range formats {
		if bytes.HasPrefix(head, []byte(magic)) {
			return format
		}
	}
	if len(head) > 262 && string(head[257:262]) == "ustar" && bytes.IndexByte(head[:257], 0) >= 0 {
		return "tar"
	}
	return ""
}

// unpacker decompresses gzip up to a size limit, and rewords gzip's errors for users.
type unpacker struct {
	packed              countingReader
	gzip                *gzip.Reader
	unpacked, allowance int64
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.unpacked > u.allowance+maxRatio*u.packed.n {
		return 0, fmt.Errorf("it unpacks to over %d times its size, which is unlike a log; "+
			"to read it all, pipe it from zcat to --logs -", maxRatio)
	}
	if u.gzip == nil {
		u.gzip, err = gzip.NewReader(&u.packed)
	}
	if err == nil {
		n, err = u.gzip.Read(p)
		u.unpacked += int64(n)
	}
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, errors.New("the gzip file is cut off")
	}
	return n, fmt.Errorf("the gzip file is damaged (%w)", err)
}

type countingReader struct {
	io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/sync/errgroup"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// v1Names makes version 2 of the JSON package, which is faster, match field names as version 1 does.
var v1Names = jsonv2.JoinOptions(
	jsonv2.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true),
)

// decodeFile tries the fast decoder first. If that fails, the standard library decodes the file, so any error is in its
// words.
func decodeFile(file source.File) (cluster.Snapshot, error) {
	snapshot, err := decodeFast(file)
	if err == nil {
		return snapshot, nil
	}
	if file.IsTruncated {
		if file, err = file.ReadAll(textfile.MaxListingSize); err != nil {
			return cluster.Snapshot{}, textfile.ReadError(err)
		}
	}
	snapshot = cluster.Snapshot{}
	err = json.Unmarshal(file.Text, &snapshot)
	return snapshot, textfile.JSONError(file.Path, file.Text, err)
}

func decodeFast(file source.File) (snapshot cluster.Snapshot, err error) {
	var text io.Reader = bytes.NewBuffer(file.Text)
	if file.IsTruncated {
		whole, err := file.Open()
		if err != nil {
			return snapshot, err
		}
		defer whole.Close() //nolint:errcheck // it was only read
		text = whole
	}
	lists := jsonv2.JoinUnmarshalers(inParallel[cluster.Topic](256), inParallel[cluster.Node](4))
	err = jsonv2.UnmarshalRead(text, &snapshot, v1Names, jsonv2.WithUnmarshalers(lists))
	return snapshot, err
}

// inParallel decodes the members of a long list on all cores, in batches.
func inParallel[T any](batchSize int) *jsonv2.Unmarshalers {
	return jsonv2.UnmarshalFromFunc(func(decoder *jsontext.Decoder, list *[]T) error {
		if decoder.PeekKind() != '[' {
			return errors.ErrUnsupported
		}
		// Each worker needs a buffer for its batch's text, so the number of buffers limits the number of workers.
		buffers := make(chan *bytes.Buffer, 2*runtime.GOMAXPROCS(0))
		for range cap(buffers) {
			buffers <- new(bytes.Buffer)
		}
		var workers errgroup.Group
		var batches [][]T
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != ']' {
			text := <-buffers
			text.Reset()
			count := 0
			for ; count < batchSize && err == nil && decoder.PeekKind() != ']'; count++ {
				var member jsontext.Value
				member, err = decoder.ReadValue()
				text.Write(member)
				text.WriteByte('\n')
			}
			batch := make([]T, count)
			batches = append(batches, batch)
			workers.Go(func() error {
				defer func() { buffers <- text }()
				return decodeEach(text.Bytes(), batch)
			})
		}
		if err == nil {
			_, err = decoder.ReadToken()
		}
		err = errors.Join(err, workers.Wait())
		*list = slices.Concat(batches...)
		if *list == nil {
			*list = []T{}
		}
		return err
	})
}

// decodeEach fills a batch from values that follow one another in a text.
func decodeEach[T any](text []byte, batch []T) (err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), workerOptions())
	for i := 0; i < len(batch) && err == nil; i++ {
		err = jsonv2.UnmarshalDecode(decoder, &batch[i])
	}
	return err
}

// workerOptions returns the decoding options for one worker. Most topics have identical origins, so they share one map.
// That is safe because nothing modifies it.
func workerOptions() jsonv2.Options {
	seen := map[string]cluster.Origins{}
	decodeOrigins := func(decoder *jsontext.Decoder, origins *cluster.Origins) error {
		text, err := decoder.ReadValue()
		*origins = seen[string(text)]
		if err == nil && *origins == nil {
			err = jsonv2.Unmarshal(text, origins, v1Names)
			seen[string(text)] = *origins
		}
		return err
	}
	return jsonv2.JoinOptions(v1Names, jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFromFunc(decodePartitions), jsonv2.UnmarshalFromFunc(decodeOrigins),
	)))
}

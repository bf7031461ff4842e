package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/kafvet/kafvet/internal/quote"
)

// progress shows the steps of a slow read. On a terminal it updates one line and erases it at the end. Elsewhere it
// prints each step once.
type progress struct {
	step atomic.Pointer[string]
	quit chan struct{}
	done chan struct{}
}

func startProgress(w io.Writer, interval time.Duration) *progress {
	p := &progress{quit: make(chan struct{}), done: make(chan struct{})}
	go p.report(w, interval)
	return p
}

func (p *progress) set(step string) { p.step.Store(&step) }

func (p *progress) stop() {
	close(p.quit)
	<-p.done
}

func (p *progress) report(w io.Writer, interval time.Duration) {
	defer close(p.done)
	const erase = "\r\x1b[K"
	_, terminal := terminalWidth(w)
	start, ticker := time.Now(), time.NewTicker(interval)
	defer ticker.Stop()
	var shown *string
	for {
		select {
		case <-p.quit:
			if terminal && shown != nil {
				fmt.Fprint(w, erase)
			}
			return
		case <-ticker.C:
		}
		step := p.step.Load()
		switch {
		case step == nil:
		case terminal:
			fmt.Fprintf(w, "%s%.64s ... %s", erase, quote.Printable(*step), time.Since(start).Round(time.Second))
		case step != shown:
			fmt.Fprintf(w, "%s ...\n", quote.Printable(*step))
		}
		shown = step
	}
}

// terminalWidth reports whether w is a terminal that takes escape sequences, and how wide.
func terminalWidth(w io.Writer) (width int, ok bool) {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

package report

import (
	"fmt"

	"github.com/kafvet/kafvet/cluster"
)

// maxListedUnread is the most unread files that GitHub's log, SARIF and the Prometheus format list.
const maxListedUnread = 500

const howToAccept = "to accept one, list it under exclude in the config"

// unread lists the files that were not judged, by reason.
func (p *textPage) unread(files []cluster.UnreadFile) {
	if len(files) == 0 {
		return
	}
	const maxReasons = 10
	groups := groupBy(files, func(f cluster.UnreadFile) string { return f.Reason })
	left := len(files)
	for i, group := range groups {
		p.startBlock()
		if i == maxReasons && !p.Verbose {
			text := fmt.Sprintf("... and %s, for other reasons; --verbose shows them", counted(left, "more unread file"))
			p.line(p.paint(faint, text))
			break
		}
		left -= len(group)
		if len(group) == 1 {
			p.line(p.paint(magenta, "unread"), "  ", p.paint(bold, unreadPlace(group[0])))
			p.paragraph(plain, sentence(group[0].Reason))
			continue
		}
		p.line(p.paint(magenta, "unread"), "  ", p.paint(bold, counted(len(group), "file")))
		p.paragraph(plain, sentence(group[0].Reason))
		p.paragraph(plain, "files: "+p.shortList(distinct(group, unreadPlace)))
	}
	p.paragraph(faint, "To accept an unread file, list it under exclude in the config. Then no part of it is judged.")
}

func unreadPlace(f cluster.UnreadFile) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// unreadMessage describes one file, for a format that shows each by itself.
func unreadMessage(f cluster.UnreadFile) string {
	return fmt.Sprintf("%s is unread: %s To accept that, list it under exclude in the config.",
		unreadPlace(f), sentence(f.Reason))
}

func unreadCount(files []cluster.UnreadFile) string {
	if len(files) == 1 {
		return "1 file that configures Kafka was not judged"
	}
	return fmt.Sprintf("%d files that configure Kafka were not judged", len(files))
}

// moreUnread counts the files beyond [maxListedUnread].
func moreUnread(files []cluster.UnreadFile) string {
	return counted(len(files)-maxListedUnread, "more unread file") + "; the json format has them all"
}

func unreadLine(f cluster.UnreadFile) string { return unreadPlace(f) + ": " + f.Reason }

package clioutput

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	toolCall     = regexp.MustCompile(`\bkafka-(topics|configs|consumer-groups|metadata-quorum)\b`)
	describeFlag = regexp.MustCompile(`(?:^|\s)--?describe\b`)
	serverFlag   = regexp.MustCompile(`-bootstrap-server[ =]+["']?([^\s"']+)`)
	groupFlag    = regexp.MustCompile(`--group[ =]+["']?([^\s"']+)`)
	anyFlag      = regexp.MustCompile(`\s["']?(--?([a-z][a-z-]*))`)
	// shortDescribe matches --describe and its abbreviations.
	shortDescribe = regexp.MustCompile(`\s--?des(?:c|cr|cri|crib|cribe)?\b`)
	// filterFlags are those with which kafka-topics.sh leaves topics or partitions out.
	filterFlags = strings.Fields("topic topic-id exclude-internal topics-with-overrides " +
		"under-replicated-partitions under-min-isr-partitions at-min-isr-partitions unavailable-partitions")
	everyTopic = regexp.MustCompile(`--topic[ =]+["']?\.[*+]["']?(?:\s|$)`)

	// restOfCommand matches a line that continues a command, for pastes that have lost the backslash before it.
	restOfCommand = regexp.MustCompile(`^(?:--[a-z]|\| )`)
	commandEnd    = regexp.MustCompile(`&&|\|\||;`)
	// pipe captures the program after a pipe, past the prompt of a continued line, such as ">" or "pipe>".
	pipe = regexp.MustCompile(`\|&?(?:\s+\w*>+)*\s*(?:\S*/)?([\w.-]*)`)
	// passThroughPrograms pass on every line of their input.
	passThroughPrograms = strings.Fields("cat clip column dos2unix expand kafvet less more pbcopy tee tr xclip")
	// promptedFilter matches a command that picks lines from a file, or from the output of a script.
	promptedFilter = regexp.MustCompile(`^(?:\S*|\[.*\])[$%#] (?:.*\|\s*)?(e?grep|rg|head|tail|awk|sed)\s`)

	// elision matches what people write in place of omitted lines, and what grep and more print there.
	elision = regexp.MustCompile(`(?i)^(?:#|//)?[\s(\[<{*-]*` +
		`(?:(?:\.\s?\.[\s.]*|…|⋮).*|etc\.?|and so on|snip(?:ped)?|more|cut|` +
		`(?:\w+ ){0,4}(?:truncated|omitted|elided|skipped|trimmed|more (?:topics|lines|rows|partitions))(?: \w+){0,4})` +
		`[\s.…)\]>}*-]*$|^(?:--|\.|:)$`)
	// notElision matches the end of a Java stack trace, and a command that starts with a relative path.
	notElision = regexp.MustCompile(`^\.\.\. \d+ (?:more|common frames omitted)$|^\.\.[/\\]`)

	// interruption matches what a terminal, a shell, kubectl or the tool's log prints when a command ends early.
	interruption = regexp.MustCompile(`^\^[CZ\\]|\^[CZ\\]$|` +
		`(?i:^(?:.*: line \d+: +\d+ |\[\d+\][+-]? +(?:\d+ +)?|zsh: )?(?:killed|terminated|aborted)(?:$|: \d+|  | \(core))|` +
		`^command terminated with exit code [1-9]|^Terminate batch job|` +
		`\bERROR\b.*\b(?:org\.apache\.kafka\.common\.errors\.|java\.util\.concurrent\.|TopicCommand)|` +
		`\bjava\.lang\.OutOfMemoryError\b`)
)

const maxCommandLines = 30

// command is what a paste shows of the command that printed the lines below it.
type command struct {
	// line is 0 if the command was not pasted.
	line int
	// servers are its bootstrap servers.
	servers []string
	// filter, if set, is the evidence that its output is partial: a flag, a pipe or a line such as "...".
	filter     string
	filterLine int
}

// joinContinuedLines returns the first line. If that is a command that continues on the next lines, it joins them and
// returns how many it joined.
func joinContinuedLines(lines []string) (line string, joined int) {
	for line = withoutPrefix(lines[0]); joined+1 < min(len(lines), maxCommandLines); joined++ {
		start, next := line, lines[joined+1]
		for _, mark := range []string{`\`, " `", " ^"} { // sh, PowerShell and cmd
			start = strings.TrimSuffix(start, mark)
		}
		goesOn := start != line || strings.HasSuffix(line, "|") || isRestOfCommand(next) && isCommand(line)
		if !goesOn || hasTopic(line+" "+next) {
			break
		}
		line = start + " " + next
	}
	if joined > 0 && !isCommand(line) {
		return withoutPrefix(lines[0]), 0
	}
	return line, joined
}

func isRestOfCommand(line string) bool {
	return (strings.HasPrefix(line, "--") || strings.HasPrefix(line, "|")) && restOfCommand.MatchString(line)
}

// isCommand reports whether a line that is not output may be the command that printed the lines below it.
func isCommand(text string) bool {
	return toolCall.MatchString(text) && !logLine.MatchString(text) || describeFlag.MatchString(text) ||
		promptedFilter.MatchString(text)
}

// startCommand reads a shell command line, which may hold several commands.
func (o *Output) startCommand(number int, text string) {
	o.endGroupTable()
	o.command = &command{line: number, filterLine: number}
	o.section = ""
	if m := serverFlag.FindStringSubmatch(text); m != nil {
		o.command.servers = strings.Split(m[1], ",")
	}
	var filters []string
	for _, part := range commandEnd.Split(text, -1) {
		tool := toolCall.FindAllStringSubmatch(part, -1)
		runs := func(name string) bool {
			return slices.ContainsFunc(tool, func(m []string) bool { return m[1] == name })
		}
		if m := groupFlag.FindStringSubmatch(part); m != nil && runs("consumer-groups") {
			o.groups.lastNamed = m[1]
		}
		if runs("topics") {
			o.viaBroker = o.viaBroker || strings.Contains(part, "--bootstrap-server")
			o.viaZooKeeper = o.viaZooKeeper || strings.Contains(part, "--zookeeper")
		}
		describe := describeFlag
		if runs("topics") {
			describe = shortDescribe
		}
		if at := describe.FindStringIndex(part); at != nil && (runs("topics") || tool == nil) {
			filters = append(filters, filterReason(part, at[0]))
		}
	}
	switch m := promptedFilter.FindStringSubmatch(text); {
	case len(filters) > 0 && !slices.Contains(filters, ""):
		o.command.filter = filters[0]
	case len(filters) > 0: // one of the commands lists every topic
	case m != nil:
		o.command.filter = "the command runs " + m[1]
	default:
		o.command.line = 0 // it lists no topics, so any that follow came from a command that was not pasted
	}
}

// filterReason says how a command that describes topics leaves some out, or returns "". describeAt is the
// offset of its --describe flag.
func filterReason(text string, describeAt int) string {
	if flag := filterFlag(everyTopic.ReplaceAllString(text, "")); flag != "" {
		return "the command has " + flag
	}
	for _, m := range pipe.FindAllStringSubmatch(text[describeAt:], -1) {
		if !slices.Contains(passThroughPrograms, m[1]) {
			return "the command is piped to " + cmp.Or(m[1], "another program")
		}
	}
	return ""
}

// filterFlag returns the first flag of a command that is a filter, or an abbreviation of one, or "".
func filterFlag(text string) string {
	tool := toolCall.FindStringIndex(text)
	for _, at := range anyFlag.FindAllStringSubmatchIndex(text, -1) {
		flag, name := text[at[2]:at[3]], text[at[4]:at[5]]
		// The -t of docker exec and the -a of tee are not abbreviations.
		isToolFlag := tool != nil && at[0] >= tool[1] && !strings.Contains(text[tool[1]:at[0]], "|")
		mayBeShort := isToolFlag || strings.HasPrefix(flag, "--")
		isFilter := func(filter string) bool { return name == filter || mayBeShort && strings.HasPrefix(filter, name) }
		if slices.ContainsFunc(filterFlags, isFilter) {
			return flag
		}
	}
	return ""
}

func isElision(text string) bool { return elision.MatchString(text) && !notElision.MatchString(text) }

// markPartial notes that lines are missing from the output above a line, or from the topics below it.
func (o *Output) markPartial(number int, reason string) {
	if o.section == cluster.Groups || o.section == cluster.QuorumState {
		o.gaps = append(o.gaps, o.unknowableGap(o.section, number, reason))
	}
	if o.section != cluster.Partitions && o.section != "" {
		o.command = &command{servers: o.command.servers}
	}
	if o.command.filter == "" {
		o.command.filter, o.command.filterLine = reason, number
	}
}

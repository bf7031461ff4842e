package jinja

import (
	"errors"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// The parser's memory grows with the template, and its stack with the length of a tag.
const (
	maxTemplate  = 1 << 20
	maxTagTokens = 2000
)

// ErrUnsupported is the error for a template that is broken, or that uses a statement which is not evaluated here.
var ErrUnsupported = errors.New("the template cannot be rendered")

// The kinds of statement that have no name in Jinja.
const (
	literalText = "<text>"
	printTag    = "<print>"
)

// statement is a literal text, a tag, or a block with everything in it.
type statement struct {
	kind string
	line int
	text string
	// args are the tokens of the tag, after its name.
	args []*tokens.Token
	body []*statement
	// next is the elif or else that follows the body.
	next *statement

	parsed map[*tokens.Token]nodes.Expression // by the first token
}

func parse(text string) ([]*statement, error) {
	if len(text) > maxTemplate {
		return nil, ErrUnsupported
	}
	options := config.New()
	options.TrimBlocks, options.KeepTrailingNewline = true, true
	if rest, ok := strings.CutPrefix(text, "#jinja2:"); ok {
		header, body, _ := strings.Cut(rest, "\n")
		if !applyHeader(header, options) {
			return nil, ErrUnsupported
		}
		text = "{#\n#}" + body // a comment replaces the header, to keep the line numbers
		if options.TrimBlocks {
			text = "{##}\n" + body
		}
	}
	flat, err := scan(strings.ReplaceAll(text, "\r\n", "\n"), options)
	if err != nil {
		return nil, err
	}
	body, rest, err := nest(flat, 0)
	if len(rest) > 0 {
		return nil, ErrUnsupported
	}
	return body, err
}

// applyHeader sets the options from a first line such as "#jinja2: lstrip_blocks: True". It returns false if one
// is not supported.
func applyHeader(header string, options *config.Config) bool {
	for option := range strings.SplitSeq(header, ",") {
		name, value, _ := strings.Cut(option, ":")
		value = strings.TrimSpace(value)
		on := value != "False" && value != "0"
		switch strings.TrimSpace(name) {
		case "trim_blocks":
			options.TrimBlocks = on
		case "lstrip_blocks":
			options.LeftStripBlocks = on
		default:
			return false
		}
	}
	return true
}

// scan returns a template's texts and tags in order, with the tags' whitespace control applied.
func scan(text string, options *config.Config) (flat []*statement, err error) {
	const space = " \t\n"
	stream, trimNext := tokens.LexAll(text, options), false
	for !stream.End() {
		first := stream.Next()
		if first.Type == tokens.Data {
			s := &statement{kind: literalText, line: first.Line, text: first.Val}
			if trimNext {
				s.text = strings.TrimLeft(first.Val, space)
				s.line += strings.Count(first.Val, "\n") - strings.Count(s.text, "\n")
			}
			if strings.HasSuffix(stream.Current().Val, "-") {
				s.text = strings.TrimRight(s.text, space)
			}
			flat = append(flat, s)
			continue
		}
		var args []*tokens.Token
		for !stream.End() && !isTagEnd(stream.Current()) {
			token := stream.Next()
			if token.Type == tokens.String && !strings.ContainsAny(text[token.Pos:][:1], `'"`) {
				return nil, ErrUnsupported // the lexer garbles a string that starts a line
			}
			if token.Type != tokens.String {
				token.Val = strings.TrimSpace(token.Val)
			}
			args = append(args, token)
		}
		if stream.End() || len(args) > maxTagTokens {
			return nil, ErrUnsupported
		}
		trimNext = strings.HasPrefix(strings.TrimSpace(stream.Next().Val), "-")
		switch {
		case first.Type == tokens.VariableBegin:
			flat = append(flat, &statement{kind: printTag, line: first.Line, args: args})
		case first.Type == tokens.BlockBegin && len(args) > 0:
			flat = append(flat, &statement{kind: args[0].Val, line: first.Line, args: args[1:]})
		}
	}
	if stream.IsError() {
		return nil, ErrUnsupported
	}
	return flat, nil
}

func isTagEnd(t *tokens.Token) bool {
	return t.Type == tokens.VariableEnd || t.Type == tokens.BlockEnd || t.Type == tokens.CommentEnd
}

// nest groups a flat list of statements into blocks. It stops at a tag that ends a body, and returns that tag as
// the first of rest.
func nest(flat []*statement, depth int) (body, rest []*statement, err error) {
	for len(flat) > 0 {
		s := flat[0]
		switch {
		case s.kind == "elif" || s.kind == "else" || strings.HasPrefix(s.kind, "end"):
			return body, flat, nil
		case s.kind == literalText || s.kind == printTag || s.kind == "include",
			s.kind == "set" && indexTopLevel(s.args, isType(tokens.Assign)) >= 0:
			flat = flat[1:]
		case depth < maxDepth && slices.Contains([]string{"if", "for", "set", "macro", "raw"}, s.kind):
			for part := s; part != nil; part = part.next {
				part.body, flat, err = nest(flat[1:], depth+1)
				if err != nil || len(flat) == 0 {
					return nil, nil, ErrUnsupported
				}
				if flat[0].kind == "elif" || flat[0].kind == "else" {
					part.next = flat[0]
				}
			}
			if flat[0].kind != "end"+s.kind {
				return nil, nil, ErrUnsupported
			}
			flat = flat[1:]
		default:
			return nil, nil, ErrUnsupported
		}
		body = append(body, s)
	}
	return body, nil, nil
}

// expression parses some of a statement's tokens. It returns nil if gonja cannot.
func (s *statement) expression(args []*tokens.Token) nodes.Expression {
	if len(args) == 0 {
		return nil
	}
	if expr, ok := s.parsed[args[0]]; ok {
		return expr
	}
	p := parser.NewParser("", tokens.NewStream(slices.Clip(rewriteAsCalls(args))), config.New(), nil, nil)
	expr := parseAll(p)
	if s.parsed == nil {
		s.parsed = map[*tokens.Token]nodes.Expression{}
	}
	s.parsed[args[0]] = expr
	return expr
}

func parseAll(p *parser.Parser) (expr nodes.Expression) {
	defer func() {
		if recover() != nil { // gonja reads past the end of an expression such as "a is"
			expr = nil
		}
	}()
	expr, err := p.ParseExpression()
	if err != nil || !p.End() {
		return nil
	}
	return expr
}

// These made-up functions represent syntax that gonja's tree lacks. No template can call them by name.
const (
	conditionalFunction = "<if>"
	groupFunction       = "<group>"
)

// rewriteAsCalls rewrites each "a if b else c" as a call, because gonja accepts a conditional only as a whole tag. It
// does the same for grouping parentheses, which gonja's tree does not record.
func rewriteAsCalls(args []*tokens.Token) []*tokens.Token {
	if at := indexTopLevel(args, isType(tokens.Comma, tokens.Colon, tokens.Assign)); at >= 0 {
		return slices.Concat(rewriteAsCalls(args[:at]), args[at:at+1], rewriteAsCalls(args[at+1:]))
	}
	if at := indexTopLevel(args, isWord("if")); at > 0 {
		comma := []*tokens.Token{{Type: tokens.Comma}}
		rest := slices.Clone(args[at+1:])
		if otherwise := indexTopLevel(rest, isWord("else")); otherwise >= 0 {
			rest[otherwise] = comma[0]
		}
		return slices.Concat(
			[]*tokens.Token{{Type: tokens.Name, Val: conditionalFunction}, {Type: tokens.LeftParenthesis}},
			rewriteAsCalls(slices.Concat(args[:at], comma, rest)), []*tokens.Token{{Type: tokens.RightParenthesis}},
		)
	}
	open := slices.IndexFunc(args, isOpeningBracket)
	if open < 0 {
		return args
	}
	length := indexTopLevel(args[open+1:], isClosingBracket)
	if length < 0 {
		return args
	}
	end := open + 1 + length
	head, inner := args[:open+1], args[open+1:end]
	isCall := open > 0 && (args[open-1].Type == tokens.Name || isClosingBracket(args[open-1]))
	isGroup := args[open].Type == tokens.LeftParenthesis && !isCall && len(inner) > 0
	if isGroup && indexTopLevel(inner, isType(tokens.Comma)) < 0 {
		head = slices.Insert(slices.Clone(head), open, &tokens.Token{Type: tokens.Name, Val: groupFunction})
	}
	return slices.Concat(head, rewriteAsCalls(inner), rewriteAsCalls(args[end:]))
}

var (
	isOpeningBracket = isType(tokens.LeftParenthesis, tokens.LeftBracket, tokens.LeftBrace)
	isClosingBracket = isType(tokens.RightParenthesis, tokens.RightBracket, tokens.RightBrace)
)

// indexTopLevel returns the index of the first wanted token that is outside all brackets, or -1.
func indexTopLevel(args []*tokens.Token, wanted func(*tokens.Token) bool) int {
	depth := 0
	for i, token := range args {
		switch {
		case depth == 0 && wanted(token):
			return i
		case isOpeningBracket(token):
			depth++
		case isClosingBracket(token) && depth > 0:
			depth--
		}
	}
	return -1
}

func isType(types ...tokens.Type) func(*tokens.Token) bool {
	return func(t *tokens.Token) bool { return slices.Contains(types, t.Type) }
}

func isWord(word string) func(*tokens.Token) bool {
	return func(t *tokens.Token) bool { return t.Type == tokens.Name && t.Val == word }
}

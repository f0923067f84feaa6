# Makes ibmond.conf(5) of docs/configuration.md, so that each key is described in one place.
# Usage: awk -f ibmond.conf.awk configuration.md ibmond.conf.5.in

function replace_all(text, from, to,    done, at) {
	while ((at = index(text, from))) {
		done = done substr(text, 1, at - 1) to
		text = substr(text, at + length(from))
	}
	return done text
}

# [words](page.md#part) becomes: words (page.md)
function without_links(text,    link, words, page) {
	while (match(text, /\[[^][]*\]\([^)]*\)/)) {
		link = substr(text, RSTART, RLENGTH)
		words = substr(link, 2, index(link, "](") - 2)
		page = substr(link, length(words) + 4)
		sub(/(#.*)?\)$/, "", page)
		text = replace_all(text, link, words (page == "" || page == words ? "" : " (" page ")"))
	}
	return text
}

# Every second piece between backticks is typed as it stands: bold, with ASCII hyphens.
function roff(text,    pieces, count, i, done) {
	text = replace_all(replace_all(without_links(text), "\\", "\\e"), "°", "\\(de")
	count = split(text, pieces, "`")
	for (i = 1; i <= count; i++)
		done = done (i % 2 ? pieces[i] : "\\fB" replace_all(pieces[i], "-", "\\-") "\\fR")
	return (done ~ /^[.']/ ? "\\&" : "") done
}

function add(line) {
	reference = reference line "\n"
}

function add_key(row,    cells) {
	split(row, cells, / *\| */)
	add(".TP\n" roff(cells[2] (cells[3] == "" ? "" : " (default: " cells[3] ")")))
	add(roff(cells[4] (cells[4] ~ /\.$/ ? "" : ".")))
}

FNR != NR { printf "%s", $0 == "@REFERENCE@" ? reference : $0 "\n"; next }

/^## / { add(".SH \"" (/\[/ ? substr($0, 4) : toupper(substr($0, 4))) "\""); gap = 0; next }
# What comes before the first heading is ibmond(8)'s subject.
reference == "" { next }
/^$/ { gap = reference !~ /\.SH [^\n]*\n$/; next }
/^\| `/ { add_key($0); next }
/^\|/ { next }
/^- / { add(".IP \\(bu 2\n" roff(substr($0, 3))); gap = 0; next }
{ sub(/^ +/, ""); add((gap ? ".PP\n" : "") roff($0)); gap = 0 }

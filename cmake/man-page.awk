# Turns the --help of common/base/settings.c, or of `flagfall` itself, into roff.
function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    sub(/^ +/, "", text)
    return "\\&" text
}

BEGIN {
    printf ".TH %s %s \"\" \"%s\" \"Flagfall\"\n.nh\n.ad l\n", toupper(name), section, version
    printf ".SH NAME\n%s \\- %s\n", name, summary
}
/^Usage: / { print ".SH SYNOPSIS\n" roff(substr($0, 8)); heading = ".SH DESCRIPTION"; next }
/^[A-Z][a-z]+:$/ { print ".SH " toupper(substr($0, 1, length($0) - 1)); heading = ""; next }
/^$/ { if (!heading) heading = ".PP"; next }
/^  --/ { print ".TP\n\\fB" roff($0) "\\fR"; next }
/^  [a-z]/ && match($0, / +[A-Z]/) {
    print ".TP\n\\fB" roff(substr($0, 1, RSTART - 1)) "\\fR\n" roff(substr($0, RSTART))
    next
}
{
    if (heading) print heading
    heading = ""
    print roff($0)
}
END {
    print ".SH FILES\n.TP\n.I /etc/flagfall/*.env\nThe settings of an installed service."
    print ".SH SEE ALSO\n" roff(see_also) "\n.PP\noperations.md and settings.md, in share/doc/flagfall/docs."
}

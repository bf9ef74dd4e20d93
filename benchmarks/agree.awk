# Copies a benchmark's report, and fails unless its checksum is within `tolerance` of `serial`.
{ print }
$1 == "seconds" && $4 ~ /^[0-9]/ && ($4 / serial - 1) ^ 2 < tolerance ^ 2 { agrees = 1 }
END { if (!agrees) { print "the serial checksum is " serial > "/dev/stderr"; exit 1 } }

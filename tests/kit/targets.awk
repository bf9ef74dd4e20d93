# Turns the lines of targets.sh into two tables: the programs, and the targets.

function roofline_share(bytes, operations, traffic) {
  if (!(copy > 0 && peak[bytes] > 0)) return "-"
  operations /= peak[bytes]
  traffic /= copy
  return sprintf("%.0f%%", 100 * (operations > traffic ? operations : traffic))
}

# `value` is negative if there is none. The target is a least value, or with `is_most` a greatest.
function judge(what, value, format, target, is_most, note, verdict) {
  verdict = value < 0 ? "NOT MEASURED" : (is_most ? value <= target : value >= target) ? "met" : "MISSED"
  if (verdict != "met") failed = 1
  printf "%-46s %8s  %-14s %s%s\n", what, (value < 0 ? "-" : sprintf(format, value)),
    (is_most ? "at most " : "at least ") sprintf(format, target), verdict, (value < 0 ? "" : note)
}

function share_of_copy(name) { return name in ratio && copy > 0 ? 100 * bandwidth[name] / copy : -1 }

$1 == "limit" && $2 == "copy" { copy = $6 + 0 }
$1 == "limit" && $2 != "copy" { peak[$2] = $5 + 0 }
$1 != "limit" && $2 ~ /_openacc$/ { suite++ }

$1 == "timed" {
  if (!rows++) {
    printf "copy %.0f GB/s; multiply-add %.0f GFLOP/s in single and %.0f in double precision\n\n", copy, peak[4], peak[8]
    row_format = "%-32s %12s %12s %8s %14s %14s\n"
    printf row_format, "program", "hetc, us", "CUDA, us", "speed", "hetc/roofline", "CUDA/roofline"
  }
  if ($6 == "-" || $10 == "-") {
    printf "%-32s FAILED: %s did not run\n", $2, ($6 == "-" ? "hetc's build" : "the CUDA version")
    failed = 1
  } else if ($7 !~ /^[0-9]/ || $11 !~ /^[0-9]/ || ($7 - $11) ^ 2 > ($4 * $11) ^ 2) {
    printf "%-32s FAILED: hetc's checksum is %s, and CUDA's %s\n", $2, $7, $11
    failed = 1
  } else {
    ratio[$2] = $10 / $6
    bandwidth[$2] = $9
    printf row_format, $2, sprintf("%.2f", 1e6 * $6 / $5), sprintf("%.2f", 1e6 * $10 / $5),
      sprintf("%.2f", ratio[$2]), roofline_share($3, $8, $9), roofline_share($3, $12, $13)
    if ($2 ~ /_openacc$/) {
      logarithms += log(ratio[$2])
      if (!compared++ || ratio[$2] < ratio[slowest]) slowest = $2
    }
  }
  fflush()
}

END {
  whole = suite > 0 && compared == suite
  printf "\n%-46s %8s  %-14s %s\n", "target", "measured", "wanted", "result"
  judge("triad, of the copy bandwidth", share_of_copy("triad"), "%.1f%%", 90)
  judge("sum, of the copy bandwidth", share_of_copy("sum"), "%.1f%%", 90)
  judge("OpenACC over tuned CUDA, geometric mean", whole ? exp(logarithms / compared) : -1, "%.2f", 1)
  judge("OpenACC over tuned CUDA, least", whole ? ratio[slowest] : -1, "%.2f", 0.8, 0, " (" slowest ")")
  judge("product of three plain loops, of cuBLAS", "sgemm" in ratio ? 100 * ratio["sgemm"] : -1, "%.1f%%", 70)
  judge("launch, over a bare cuLaunchKernel", "launch" in ratio ? 1 / ratio["launch"] : -1, "%.2f", 1.2, 1)
  exit failed
}

# shellcheck shell=bash
# Loading plugins, and their passes. The cases run under tests/driver/run_cases.sh.

probe=$(realpath tests/plugins/probe.so)
linked=$(realpath tests/plugins/hetc_with_probe)

test_options_show_in_help() {
  prints '-fprobe-action=<action> +Change' hetc --help --load-plugin="$probe"
  prints "from: $probe" hetc --load-plugin="$probe" --list-plugins
  prints '-fprobe-action=<action> +Change' "$linked" --help
  refuses "unknown argument '-fprobe'" hetc -fprobe -c answer.c
}

test_each_way_of_naming_a_plugin_reaches_the_jobs() {
  mkdir 'my plugins'
  cp "$probe" 'my plugins/renamed.so'
  echo "'--load-plugin=my plugins/renamed.so'" >flags
  local run=(-fprobe-action=change --run answer.c)
  prints 'answer 42' hetc "${run[@]}" --load-plugin='my plugins/renamed.so'
  prints 'answer 42' hetc @flags "${run[@]}"
  prints 'answer 42' env HETC_PLUGIN_PATH='missing:my plugins' hetc "${run[@]}"
  prints 'answer 42' env HETC_PLUGIN_PATH='my plugins/renamed.so' hetc @flags @flags "${run[@]}"
  prints 'answer 42' "$linked" "${run[@]}"
  prints 'load-plugin=/.*/renamed.so' env HETC_PLUGIN_PATH='my plugins' hetc -### -c answer.c
  prints 'answer 42' hetc @flags -fprobe-action=change --run answer.f90
}

test_nothing_is_loaded_unasked() {
  cp "$probe" probe.so
  refuses 'unknown argument' env HETC_PLUGIN_PATH= hetc -fprobe -c answer.c
  refuses 'unknown argument' env HETC_PLUGIN_PATH=:missing: hetc -fprobe -c answer.c
  prints 'answer 1' hetc --run answer.c -- --load-plugin=missing.so
  prints 'front end' hetc --load-plugin=probe.so -fprobe -c answer.c
}

test_passes_run_at_their_points() {
  local source seen
  for source in loop.c loop.f90; do
    seen=$(hetc --load-plugin="$probe" -fprobe -fopenacc --offload-arch=emu --run $source 2>&1)
    prints '^read: directives,lowered: none,front end: loops,device: loops,host: none,mapped: none$' \
      paste -sd, <<<"$seen"
  done
}

test_a_pass_that_fails_is_named() {
  local source
  for source in answer.c answer.f90; do
    fails "'probe' failed: no answers" hetc --load-plugin="$probe" -fprobe-action=refuse -c $source
    fails "'probe' made invalid code" hetc --load-plugin="$probe" -fprobe-action=break -c $source
  done
}

test_a_library_that_does_not_fit_is_refused_before_it_runs() {
  misfit() {
    hetc -shared -fPIC "${@:2}" misfit.c -o misfit.so
    refuses "cannot load the plugin 'misfit.so': .*$1" hetc --load-plugin=misfit.so --version
  }
  misfit 'version 99 of the plugin API, and this compiler has version 1' -DVERSION=99,22
  misfit 'built with LLVM 17' -DVERSION=1,17
  misfit 'no API version'
  misfit 'no entry point.*hetc_plugin_<name>' -DVERSION=1,22 -DNO_ENTRY
  misfit 'undefined symbol: from_another_compiler' -DVERSION=1,22
}

test_other_files_are_refused() {
  head -c 2000 "$probe" >short.so
  hetc -c answer.c
  local file
  for file in missing.so '' . answer.c answer.o short.so; do
    refuses "cannot load the plugin '$file'" hetc --load-plugin=$file --version
  done
}

test_two_plugins_with_one_name_are_both_named() {
  cp "$probe" a.so
  cp "$probe" b.so
  refuses "'probe' \(a.so\) and 'probe' \(b.so\)" hetc --load-plugin=a.so --load-plugin=b.so -v
  refuses "'probe' \(linked in\) and 'probe' \(b.so\)" "$linked" --load-plugin=b.so -v
}

test_back_ends_that_do_not_fit_are_named() {
  hetc -fopenacc --offload-arch=cpu back_end.c -o register
  is_quiet ./register 1 a 300 1 b 301 1 a 300
  refuses "'a' is built for version 2 .* has version 1" ./register 2 a 300
  refuses "'a' \(300\) and 'b' \(300\) have the same number" ./register 1 a 300 1 b 300
  refuses "'emu' \(8\) and 'EMU' \(300\) have the same name" ./register 1 EMU 300
  refuses 'at least 256' ./register 1 a 9
}

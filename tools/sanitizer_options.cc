// LLVM's libraries have no instrumentation, so they would not undo the poisoning that LLVM's
// headers do in hetc. Like Clang, the compiler leaves its memory for the end of the process.

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0:"
         "detect_stack_use_after_return=0:malloc_context_size=0:quarantine_size_mb=32:"
         "handle_segv=0:allocator_may_return_null=1";
}

#include "driver/spelling_table.h"

namespace hetc::driver {
namespace {

using llvm::StringRef;
using Outcome = Spelling::Outcome;

constexpr Spelling Means(StringRef pattern, StringRef words, Condition condition = {}) {
  return {pattern, Outcome::kMeans, words, condition};
}
constexpr Spelling Each(StringRef pattern, StringRef words) {
  return {pattern, Outcome::kEach, words};
}
constexpr Spelling Keep(StringRef pattern) { return {pattern, Outcome::kKept}; }
constexpr Spelling Already(StringRef pattern) { return Means(pattern, ""); }
constexpr Spelling NoEffect(StringRef pattern, StringRef why = "", Condition condition = {}) {
  return {pattern, Outcome::kNoEffect, why, condition};
}
constexpr Spelling Refuse(StringRef pattern, StringRef why) {
  return {pattern, Outcome::kRefused, why};
}

constexpr Condition kOpenAcc = {"-fopenacc|-acc|-acc=*", "-fno-openacc"};
constexpr Condition kOpenMp = {"-fopenmp|-fopenmp=*", "-fno-openmp"};
constexpr Condition kCuda = {"*.cu|cuda|-xcuda"};
// Without one of these, `--offload-arch` beside `-fopenmp` would turn OpenMP offload on.
constexpr Condition kOffload = {
    "-fopenacc|-acc|-acc=*|-fpolyhedral|-fopenmp-targets=*|*.cu|cuda|-xcuda|*.hip|hip|-xhip"};
constexpr Condition kNoLink = {"-c|-S"};

constexpr StringRef kNoChecks = "hetc adds no such checks to a program";
constexpr StringRef kNoTraps = "call feenableexcept or ieee_set_halting_mode in the program";

constexpr Spelling kForeign[] = {
    // ---- nvc, nvc++ and nvfortran: devices ----
    Means("-noacc", "-fno-openacc"),
    Already("-acclibs|-noswitcherror"),
    Means("-ta=host|-ta:host", "-acc=host"),
    Each("-ta=*|-ta:*", ">ta:*"),
    Means("ta:tesla|ta:nvidia", "-acc=gpu"),
    Means("ta:tesla:*|ta:nvidia:*", "-acc=gpu >gpu:*"),
    Means("ta:multicore", "-acc --offload-arch=cpu"),
    Already("ta:host"),
    Means("ta:*", ">gpu:*"),
    Means("-target=*", "-acc=*", kOpenAcc),
    Each("-target=*", ">target:*"),
    Means("target:gpu", ">mp:gpu", kOpenMp),
    Means("target:multicore|target:host", "", kOpenMp),
    NoEffect("target:gpu|target:multicore|target:host", "there is no -acc or -mp"),
    Refuse("target:*", "use 'gpu', 'multicore' or 'host'; a triple goes after --target="),
    Means("-mp", "-fopenmp"),
    Means("-nomp", "-fno-openmp"),
    Each("-mp=*", ">mp:*"),
    Means("mp:gpu", "-fopenmp -fopenmp-targets=nvptx64-nvidia-cuda"),
    Means("mp:multicore|mp:nonuma|mp:noalign|mp:allcores", "-fopenmp"),
    Means("mp:align|mp:numa|mp:autopar|mp:noautopar|mp:ompt", "-fopenmp >hint:*"),
    Means("-Mconcur|-Mconcur=*", "-fpolyhedral"),
    Refuse("-stdpar|-stdpar=*",
           "use -fpolyhedral for 'do concurrent', or --hipstdpar for C++ algorithms"),
    Refuse("-cuda|-Mcuda|-Mcuda=*",
           "hetc has no CUDA Fortran; CUDA C++ needs the suffix .cu or '-x cuda', and no option"),
    Refuse("-cudalib|-cudalib=*|-Mcudalib=*", "name the libraries with -L and -l"),

    Each("-gpu=*", ">gpu:*"),
    Refuse("gpu:ccall|gpu:ccall-major", "list the archs, as in -gpu=cc80,cc90"),
    Means("gpu:ccnative", "--offload-arch=native", kOffload),
    Means("gpu:cc*|gpu:sm_*", "--offload-arch=sm_*", kOffload),
    NoEffect("gpu:cc*|gpu:sm_*", "there is no -acc or -mp=gpu"),
    Means("gpu:managed|gpu:mem:managed", "-fmanaged-memory=shared"),
    Means("gpu:nomanaged|gpu:mem:separate", "-fno-managed-memory"),
    Refuse("gpu:unified|gpu:mem:unified*", "only the heap can be shared, with -gpu=managed"),
    Means("gpu:nofma", "-ffp-contract=off"),
    Means("gpu:ptxinfo", "-Xcuda-ptxas -v"),
    Means("gpu:maxregcount:*", "-Xcuda-ptxas --maxrregcount=*"),
    Means("gpu:keep", "-save-temps"),
    Means("gpu:rdc", "-fgpu-rdc", kCuda),
    Already("gpu:rdc|gpu:nordc|gpu:lto|gpu:fma|gpu:noflushz|gpu:llvm|gpu:nodebug|gpu:nolineinfo|"
            "gpu:implicitsections|gpu:safecache"),
    NoEffect("gpu:cuda*", "--cuda-path chooses the toolkit"),
    NoEffect("gpu:time", "run the program with HETC_PROFILE=1"),
    NoEffect("gpu:fastmath|gpu:pinned|gpu:mem:separate:*|gpu:loadcache:*|gpu:unroll|gpu:nounroll|"
             "gpu:lineinfo|gpu:debug|gpu:nolto|gpu:tripcount:*"),

    // ---- nvc, nvc++ and nvfortran: code ----
    Means("-fast|-fastsse", "-O3 <-march=native"),
    Means("-tp *", ">tp:*"),
    Means("tp:*-64", ">tp:*"),
    Means("tp:px|tp:x64", "-march=x86-64"),
    Means("tp:host", "-march=native"),
    Means("tp:zen", "-march=znver1"),
    Means("tp:zen*", "-march=znver*"),
    Means("tp:bulldozer", "-march=bdver1"),
    Means("tp:piledriver", "-march=bdver2"),
    Means("tp:skylake", "-march=skylake-avx512"),
    Means("tp:icelake", "-march=icelake-server"),
    Means("tp:neoverse-*", "-mcpu=neoverse-*"),
    Means("tp:*", "-march=*"),
    Means("-Kieee", "-fno-fast-math -ffp-contract=off"),
    Means("-Mfma", "-ffp-contract=fast"),
    Means("-Mnofma", "-ffp-contract=off"),
    Means("-Mfprelaxed|-Mfprelaxed=*|-Mfpapprox|-Mfpapprox=*", "-fapprox-func -freciprocal-math"),
    NoEffect("-Mflushz|-Mdaz", "it counts in the link of the program", kNoLink),
    Means("-Mflushz|-Mdaz", "-mdaz-ftz"),
    Already("-Knoieee|-Mnofprelaxed|-Mnofpapprox|-Mnoflushz|-Mnodaz|-Ktrap=none|-Mnobounds"),
    // hetc tests at run time whether pointers overlap, so it needs no promise.
    Already("-Msafeptr|-Msafeptr=*|-Mnosafeptr"),
    Means("-Mvect|-Mvect=*", "-fvectorize"),
    Means("-Mnovect", "-fno-vectorize"),
    Means("-Munroll|-Munroll=*", "-funroll-loops"),
    Means("-Mnounroll", "-fno-unroll-loops"),
    Means("-Mframe", "-fno-omit-frame-pointer"),
    Means("-Mnoframe", "-fomit-frame-pointer"),
    Means("-gopt", "-g"),
    Means("-Mneginfo|-Mneginfo=*", "-Minfo"),
    Means("-Minform=severe|-Minform=fatal|-silent", "-w"),
    NoEffect("-Mipa*|-Mnoipa|-Minline*|-Mautoinline*|-Mnoautoinline|-Mcache_align|-Mlre*|-Mpre|"
             "-Mprefetch*|-Msmart*|-Mlist|-Minform=*|-traceback|-Mnodepchk|-Mcontiguous|"
             "--diag_suppress *|--display_error_number"),
    Refuse("-Mbounds|-Mchkptr|-Mchkstk|-Mchkfpstk", kNoChecks),
    Refuse("-Ktrap=*", kNoTraps),
    Means("-c89", "-std=gnu89"),
    Means("-c99", "-std=gnu99"),
    Means("-c11", "-std=gnu11"),
    Means("--c++*", "-std=gnu++*"),
    Means("-Bstatic", "-Wl,-Bstatic"),
    Means("-Bdynamic", "-Wl,-Bdynamic"),
    Already("-Mllvm|-Mlarge_arrays|-Mnomain|-fortranlibs|-pgf90libs|-c++libs|-pgc++libs|"
            "-static-nvidia|-Bstatic_pgi"),
    Means("-V", "--version"),
    Refuse("-openmp", "write -fopenmp"),  // Clang would write the file 'penmp'.

    // ---- nvfortran ----
    Means("-module *", "-module-dir *"),
    Means("-Mpreprocess", "-cpp"),
    Means("-r8|-Mr8", "-fdefault-real-8 -fdefault-double-8"),
    Means("-i8", "-fdefault-integer-8"),
    Means("-r4|-Mnor8", "-fdefault-real-4"),
    Means("-i4|-Mi4", "-fdefault-integer-4"),
    Means("-Mfree|-Mfreeform", "-ffree-form"),
    Means("-Mfixed|-Mnofree|-Mnofreeform", "-ffixed-form"),
    Means("-Mextend", "-ffixed-line-length=132"),
    Means("-Mbackslash", "-fno-backslash"),
    Means("-Mnobackslash", "-fbackslash"),
    Means("-Mdclchk", "-fimplicit-none"),
    Means("-Mdlines", "-fd-lines-as-code"),
    Means("-Mstandard", "-pedantic"),
    Means("-Msave", "-fno-automatic"),
    Means("-Mstack_arrays", "-fstack-arrays"),
    Means("-Mnostack_arrays", "-fno-stack-arrays"),
    Means("-Mallocatable=03", "-frealloc-lhs"),
    Means("-Mallocatable=95", "-fno-realloc-lhs"),
    Means("-byteswapio|-Mbyteswapio", "-fconvert=swap"),
    Already("-Mrecursive|-Mreentrant|-Mnosave|-Munixlogical|-Mnosecond_underscore"),

    // ---- nvcc: archs ----
    Means("-arch *|--gpu-architecture *", ">arch:*"),
    Refuse("arch:all|arch:all-major", "list the archs with -gencode or --offload-arch="),
    Means("arch:sm_*|arch:compute_*", ">code:compute_*"),
    Means("arch:*", ">code:*"),
    Each("-gencode *|--generate-code *", ">gencode:*"),
    Already("gencode:arch=*"),
    Each("gencode:code=*|-code *|--gpu-code *", ">code:*"),
    Means("gencode:*|code:[*|code:*]", ">code:*"),
    Means("code:compute_*", "--offload-arch=sm_* --cuda-include-ptx=sm_*", kCuda),
    Means("code:compute_*|code:lto_*", ">code:sm_*"),
    Means("code:*", "--offload-arch=*", kOffload),
    Already("code:sm_*|code:native"),  // Host sources and objects need none.

    // ---- nvcc: phases ----
    Means("-x cu", "-x cuda"),
    Means("-rdc true|--relocatable-device-code true", "-fgpu-rdc"),
    Means("-rdc false|--relocatable-device-code false", "-fno-gpu-rdc"),
    Means("-dc|--device-c", "-fgpu-rdc -c"),
    Means("-dw|--device-w", "-fno-gpu-rdc -c"),
    Means("-dlink", "--device-link"),
    Means("-dlto|--dlink-time-opt", "-foffload-lto"),
    Means("-ptx|--ptx", "--offload-device-only -S .ptx"),
    Means("-cubin|--cubin", "--offload-device-only -c .cubin"),
    Refuse("-fatbin|--fatbin", "-save-temps keeps the fat binary"),
    Means("-lib|--lib", "--emit-static-lib"),
    Means("-run", "--run"),
    Means("-keep|--keep", "-save-temps"),
    Means("-dryrun|--dryrun", "-###"),
    Means("--output-file *", "-o *"),
    Refuse("-odir *|--output-directory *|-keep-dir *|--keep-dir *", "name the file with -o"),
    Refuse("-optf *|--options-file *", "write @*"),
    Means("--threads *", "--offload-jobs=*"),
    Means("-t *", "--offload-jobs=*", kCuda),
    Already("-link|--link|--m64|--jobserver|-jobserver|-forward-unknown-*|--forward-unknown-*|"
            "-allow-unsupported-compiler|--allow-unsupported-compiler"),

    // ---- nvcc: other tools ----
    Each("-Xcompiler *|--compiler-options *", ">host:*"),
    Means("host:-O*", "-Xarch_host -O*", kCuda),
    Means("host:-ffast-math", "-Xarch_host -ffast-math", kCuda),
    Means("host:-ffp-*", "-Xarch_host -ffp-*", kCuda),
    Means("host:*", "*"),
    Each("-Xlinker=*|--linker-options *", "-Xlinker *"),
    Each("-Xptxas *|--ptxas-options *", "-Xcuda-ptxas *"),
    Means("-maxrregcount *|--maxrregcount *", "-Xcuda-ptxas --maxrregcount=*"),
    Means("-res-usage|--resource-usage", "-Xcuda-ptxas -v"),
    NoEffect("-ccbin *|--compiler-bindir *", "hetc compiles the host's code itself"),
    Already("-cudart static|--cudart static|-cudadevrt static|--cudadevrt static"),
    Means("-cudart shared|--cudart shared", "", kNoLink),
    Means("-cudart shared|--cudart shared", "-lcudart"),

    // ---- nvcc: code ----
    Means("-std c++*", "-std=c++*"),
    Means("-G|--device-debug", "-g --cuda-noopt-device-debug"),
    Means("-lineinfo|--generate-line-info", "<-Xarch_device <-gline-tables-only", kCuda),
    Already("-lineinfo|--generate-line-info"),
    Means("-use_fast_math|--use_fast_math",
          "-fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals"),
    Means("-ftz true|--ftz true", "-fgpu-flush-denormals-to-zero"),
    Means("-ftz false|--ftz false", "-fno-gpu-flush-denormals-to-zero"),
    Means("-fmad false|--fmad false", "-Xarch_device -ffp-contract=off -Xcuda-ptxas --fmad=false"),
    Already("-fmad true|--fmad true|-prec-div true|--prec-div true|-prec-sqrt true|"
            "--prec-sqrt true"),
    Means("-default-stream *|--default-stream *", ">stream:*"),
    Means("stream:per-thread",
          "-fgpu-default-stream=per-thread -DCUDA_API_PER_THREAD_DEFAULT_STREAM"),
    Already("stream:legacy|stream:null"),
    Already("-expt-relaxed-constexpr|--expt-relaxed-constexpr|-extended-lambda|--extended-lambda|"
            "-expt-extended-lambda|--expt-extended-lambda|-restrict|--restrict|"
            "-Wno-deprecated-gpu-targets|--Wno-deprecated-gpu-targets"),
    Means("-Werror all-warnings|--Werror all-warnings", "-Werror"),
    Already("-Werror cross-execution-space-call|--Werror cross-execution-space-call"),
    Means("--disable-warnings", "-w"),
    NoEffect("-prec-div false|--prec-div false|-prec-sqrt false|--prec-sqrt false|-Xcudafe *|"
             "-Xnvlink *|-Xfatbin *|-diag-suppress *|--diag-suppress *|-dopt *|--dopt *|"
             "-src-in-ptx|--source-in-ptx|--extra-device-vectorization|-objtemp"),

    // ---- GCC ----
    Means("-foffload=disable", "-acc=host", kOpenAcc),
    Already("-foffload=disable|-foffload=default"),
    Means("-foffload=-*", ">-foffload-options=-*"),
    Means("-foffload=nvptx-none=*", ">offload:nvptx-none >-foffload-options=*"),
    Means("-foffload=amdgcn-amdhsa=*", ">offload:amdgcn-amdhsa >-foffload-options=*"),
    Each("-foffload=*", ">offload:*"),
    Means("offload:nvptx-none", "-acc=gpu", kOpenAcc),
    Means("offload:amdgcn-amdhsa", "--offload-arch=native", kOpenAcc),
    Means("offload:nvptx-none", "-fopenmp-targets=nvptx64-nvidia-cuda", kOpenMp),
    Means("offload:amdgcn-amdhsa", "-fopenmp-targets=amdgcn-amd-amdhsa", kOpenMp),
    NoEffect("offload:nvptx-none|offload:amdgcn-amdhsa", "there is no -fopenacc or -fopenmp"),
    Refuse("offload:*", "use 'nvptx-none', 'amdgcn-amdhsa', 'default' or 'disable'"),
    Each("-foffload-options=nvptx-none=*|-foffload-options=amdgcn-amdhsa=*|-foffload-options=*",
         ">device:*"),
    Means("device:-march=*|device:-march-map=*|device:-misa=*", ">code:*"),
    Already("device:-lm|device:-latomic|device:-lgfortran|device:-lstdc++|device:-moptimize"),
    NoEffect("device:-O*|device:-ffast-math|device:-mptx=*",
             "device code follows the options of the host"),
    Means("-fopt-info-omp*|-fopt-info-optimized-omp*|-fopt-info-all-omp*", "-Minfo"),
    NoEffect("-fopt-info*|-fopenacc-kernels=*"),

    // ---- gfortran ----
    Already("-ffree-line-length-*|-fallow-argument-mismatch|-fallow-invalid-boz|-fdec-structure|"
            "-fprotect-parens|-std=legacy|-std=gnu|-std=f2023|-static-libgfortran"),
    Means("-std=f95", "-std=f2018 -fno-realloc-lhs"),
    Means("-std=f2003|-std=f2008|-std=f2008ts", "-std=f2018"),
    Means("-fpreprocessed", "-nocpp"),
    NoEffect("-fno-protect-parens"),
    Refuse("-finit-derived", "Flang does not initialise local variables"),

    // ---- What libtool gives a Fortran compiler that it does not know ----
    Means("-soname *", "-Xlinker -soname -Xlinker *"),
    Means("--whole-archive", "-Wl,--whole-archive"),
    Means("--no-whole-archive", "-Wl,--no-whole-archive"),

    NoEffect("hint:*"),
};

constexpr Spelling kFortran[] = {
    Means("-Os|-Oz", "-O2"),
    Means("-Og", "-O1"),
    Means("-Ofast", "-O3 -ffast-math -fstack-arrays"),
    Means("-ggdb*", "-g"),
    Means("-isystem *|-isystem*|-idirafter *|-iquote *", "-I *"),
    Means("-msse4", "-Xflang -target-feature -Xflang +sse4.2"),
    Means("-msse*", "-Xflang -target-feature -Xflang +sse*"),
    Means("-mavx*", "-Xflang -target-feature -Xflang +avx*"),
    Means("-mfma", "-Xflang -target-feature -Xflang +fma"),
    Means("-mno-avx*", "-Xflang -target-feature -Xflang -avx*"),
    Means("-mno-fma", "-Xflang -target-feature -Xflang -fma"),
    Means("-ffinite-math-only", "-fno-honor-infinities -fno-honor-nans"),
    Means("-funsafe-math-optimizations",
          "-fassociative-math -freciprocal-math -fno-signed-zeros -fapprox-func"),
    Means("-funroll-all-loops", "-funroll-loops"),
    Already("-pipe|-frecursive|-fcray-pointer|-fdollar-ok|-fno-range-check|-frange-check|"
            "-fall-intrinsics|-fsign-zero|-fno-second-underscore|-fno-f2c|-fno-backtrace|"
            "-fno-bounds-check|-frecord-marker=4|-fno-math-errno|-fno-trapping-math|"
            "-fstrict-aliasing|-mfpmath=sse|-mieee-fp|-ffloat-store|-fmessage-length=*"),
    Means("-fno-strict-aliasing", "-mmlir -disable-tbaa -mmlir -disable-fir-alias-tags"),
    NoEffect("-fbacktrace|-fmax-errors=*|-fmax-stack-var-size=*|-fmax-array-constructor=*|"
             "-fexternal-blas|-fblas-matmul-limit=*|-ffrontend-optimize|-fno-frontend-optimize|"
             "-faggressive-function-elimination|-finline-*|-fno-inline*|-ffunction-sections|"
             "-fdata-sections|-fstack-protector*|-fstack-clash-protection|-fcf-protection*|"
             "-fno-plt|-ffile-prefix-map=*|-fdebug-prefix-map=*"),
    Refuse("-fbounds-check|-fcheck=*|-fcheck-array-temporaries|-C", kNoChecks),
    Refuse("-ffpe-trap=*", kNoTraps),
    Refuse("-finit-real=*|-finit-integer=*|-finit-logical=*|-finit-character=*|-finit-local-zero",
           "Flang does not initialise local variables"),
    Refuse("-freal-*|-finteger-4-integer-8", "use -fdefault-real-8 or -fdefault-integer-8"),
    Refuse("-ff2c|-fsecond-underscore|-fpack-derived|-fno-align-commons|-frecord-marker=*|"
           "-fno-sign-zero|-fmodule-private",
           "Flang has no such mode"),

    // Flang gives its own warnings unasked, and knows few of GCC's by name.
    Means("-Wpedantic", "-pedantic"),
    NoEffect("-Werror=*"),
    Already("-W|-Wno-error*"),
    Means("-Wno-*|-W*", ">warning:*"),
    Keep("warning:unused-variable"),
    Already("warning:all|warning:extra|warning:unused*|warning:conversion*|warning:aliasing|"
            "warning:align-commons|warning:ampersand|warning:argument-mismatch|warning:array-*|"
            "warning:c-binding-type|warning:character-truncation|warning:compare-reals|"
            "warning:do-subscript|warning:function-elimination|warning:implicit-interface|"
            "warning:implicit-procedure|warning:integer-division|warning:intrinsic-shadow|"
            "warning:intrinsics-std|warning:line-truncation|warning:*uninitialized|"
            "warning:missing-include-dirs|warning:real-q-constant|warning:realloc-lhs*|"
            "warning:shadow|warning:surprising|warning:tabs|warning:target-lifetime|"
            "warning:underflow|warning:use-without-only|warning:zerotrip|warning:unknown-pragmas|"
            "warning:deprecated*|warning:format*|warning:fatal-errors|warning:pedantic"),
    Keep("warning:*"),
};

}  // namespace

llvm::ArrayRef<Spelling> ForeignSpellings() { return kForeign; }
llvm::ArrayRef<Spelling> FortranSpellings() { return kFortran; }

}  // namespace hetc::driver

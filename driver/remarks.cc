#include "driver/remarks.h"

#include <memory>

#include "codegen/remark_names.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Remarks/Remark.h"
#include "llvm/Remarks/RemarkParser.h"
#include "llvm/Remarks/RemarkSerializer.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "plugins/status.h"

namespace hetc::driver {
namespace {

namespace remarks = llvm::remarks;

constexpr char kPass[] = "hetc";
constexpr char kVectorizer[] = "loop-vectorize";

// The vectoriser's names for its reasons, where its own words would not help.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kReasons[] = {
    {"CantIdentifyArrayBounds", "it may write what it reads, at places that only the data tell"},
    {"CantReorderFPOps", "its floating-point sum or product is in no 'reduction' clause"},
    {"NonReductionValueUsedOutsideLoop", "it carries a value from one iteration to the next"},
    {"UnidentifiedPHI", "it carries a value from one iteration to the next"},
    {"UnsafeDep", "its iterations depend on each other"},
    {"VectorizationNotBeneficial", "vector code would be no faster"},
};

// Nothing if the remark gives none.
std::string ReasonIn(const remarks::Remark& remark) {
  for (const auto& [name, text] : kReasons) {
    if (remark.RemarkName == name) return text.str();
  }
  const std::string message = remark.getArgsAsMsg();
  llvm::StringRef said = message;
  return said.consume_front("loop not vectorized: ") ? said.split('\n').first.str() : "";
}

// What the vectoriser made of one loop, in all the versions of its kernel.
struct Verdict {
  void Take(const remarks::Remark& remark, const std::string& given) {
    for (const remarks::Argument& argument : remark.Args) {
      unsigned width = 0;
      if (argument.Key == "VectorizationFactor" && llvm::to_integer(argument.Val, width)) {
        lanes = std::max(lanes, width);
      }
    }
    if (reason.empty()) reason = given;
  }

  std::string Text() const {
    if (lanes > 1)
      return "on a CPU, loop is vectorised, with up to " + llvm::utostr(lanes) + " lanes";
    return codegen::kScalarLoopRemark +
           (reason.empty() ? "the vectoriser is off, as it is below -O2" : reason);
  }

  unsigned lanes = 0;
  std::string reason;
};

// The value of the last such option, or nothing.
std::string ValueOf(llvm::ArrayRef<std::string> arguments, llvm::StringRef option) {
  for (size_t i = arguments.size(); i > 1; --i) {
    if (arguments[i - 2] == option) return arguments[i - 1];
  }
  return "";
}

llvm::Error Read(remarks::RemarkParser& parser,
                 std::vector<std::unique_ptr<remarks::Remark>>& all) {
  while (true) {
    llvm::Expected<std::unique_ptr<remarks::Remark>> next = parser.next();
    if (!next) return llvm::handleErrors(next.takeError(), [](const remarks::EndOfFileError&) {});
    all.push_back(std::move(*next));
  }
}

void Emit(const Remarks::ByLine& own, remarks::RemarkSerializer& serializer) {
  for (const auto& [place, texts] : own) {
    for (const llvm::StringRef text : texts) {
      const bool is_missed = text.contains("sequential") || text.contains("not parallel") ||
                             text.starts_with(codegen::kScalarLoopRemark);
      remarks::Remark remark;
      remark.RemarkType = is_missed ? remarks::Type::Missed : remarks::Type::Passed;
      remark.PassName = kPass;
      remark.RemarkName = "Info";
      remark.FunctionName = place.first;
      remark.Loc = {place.first, place.second, 0};
      remark.Args.emplace_back("String", text);
      serializer.emit(remark);
    }
  }
}

}  // namespace

absl::Status Remarks::Start(std::vector<std::string>& arguments) {
  record_ = ValueOf(arguments, "-opt-record-file");
  is_users_record_ = !record_.empty();
  if (is_users_record_) {
    passes_ = ValueOf(arguments, "-opt-record-passes");
    if (std::string format = ValueOf(arguments, "-opt-record-format"); !format.empty()) {
      format_ = std::move(format);
    }
  } else if (prints_) {
    llvm::SmallString<128> path;
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("hetc", "yaml", path)) {
      return plugins::Failure("cannot make a temporary file: " + error.message());
    }
    remover_.setFile(path);
    record_ = path.str();
    arguments.insert(arguments.begin() + 1, {"-opt-record-file", record_, "-opt-record-passes",
                                             kVectorizer, "-opt-record-format", format_});
  }
  return absl::OkStatus();
}

void Remarks::Add(const std::string& file, unsigned line, const std::string& text) {
  std::vector<std::string>& texts = remarks_[{file, line}];
  if (!llvm::is_contained(texts, text)) texts.push_back(text);
}

absl::Status Remarks::Finish(bool has_record) {
  absl::Status status;
  if (has_record && !remarks_.empty() && llvm::sys::fs::is_regular_file(record_)) {
    status = ExchangeWithRecord();
  }
  if (!prints_) return status;
  for (const auto& [place, texts] : remarks_) {
    for (const std::string& text : texts) {
      llvm::errs() << place.first << ':' << place.second << ": remark: " << text << '\n';
    }
  }
  return status;
}

absl::Status Remarks::ExchangeWithRecord() {
  auto failure = [&](llvm::Error error) {
    return plugins::ToStatus(llvm::createFileError(record_, std::move(error)));
  };
  llvm::Expected<remarks::Format> format = remarks::parseFormat(format_);
  if (!format) return failure(format.takeError());
  auto contents = llvm::MemoryBuffer::getFile(record_);
  if (!contents) return failure(llvm::errorCodeToError(contents.getError()));
  auto parser = remarks::createRemarkParser(*format, (*contents)->getBuffer());
  if (!parser) return failure(parser.takeError());
  std::vector<std::unique_ptr<remarks::Remark>> theirs;
  if ((*contents)->getBufferSize() != 0) {
    if (llvm::Error error = Read(**parser, theirs)) return failure(std::move(error));
  }

  std::map<ByLine::key_type, Verdict> verdicts;
  // The reasons are at the statements that give them, and come before the remark on their loop.
  std::string reason;
  for (const std::unique_ptr<remarks::Remark>& remark : theirs) {
    std::optional<remarks::RemarkLocation>& place = remark->Loc;
    const bool is_on_kernel = place && place->SourceColumn == codegen::kKernelLoopColumn;
    if (is_on_kernel) place->SourceColumn = 0;
    if (remark->PassName != kVectorizer) continue;
    if (reason.empty()) reason = ReasonIn(*remark);
    if (is_on_kernel)
      verdicts[{place->SourceFilePath.str(), place->SourceLine}].Take(*remark, reason);
    if (remark->RemarkType == remarks::Type::Missed || remark->RemarkType == remarks::Type::Passed)
      reason.clear();
  }
  for (const auto& [place, verdict] : verdicts) Add(place.first, place.second, verdict.Text());
  if (!is_users_record_) return absl::OkStatus();

  return plugins::ToStatus(llvm::writeToOutput(record_, [&](llvm::raw_ostream& out) -> llvm::Error {
    auto serializer = remarks::createRemarkSerializer(*format, out);
    if (!serializer) return serializer.takeError();
    if (passes_.empty() || llvm::Regex(passes_).match(kPass)) Emit(remarks_, **serializer);
    for (const std::unique_ptr<remarks::Remark>& remark : theirs) (*serializer)->emit(*remark);
    return llvm::Error::success();
  }));
}

}  // namespace hetc::driver

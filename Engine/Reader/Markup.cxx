// In XML, "<" only ever starts a tag. So the file is cut there, and Expat gets only the first bytes
// of each part: its tag, and perhaps a little text. Only information keys are passed whole.
#include "Reader/Markup.h"

#include <expat.h>

#include <memory>

namespace eddyline {
namespace {

constexpr std::int64_t longestTag = 1 << 16, longestKey = 1 << 30;
constexpr std::size_t mostElements = 1 << 20;
constexpr const char* xmlBlanks = " \t\r\n";

bool holdsKeyText(const std::string& element) {
  return element == "InformationKey" || element == "Value";
}

class Parser {
public:
  std::deque<Element> elements;
  bool hasStopped = false;

  Parser(const File& file, const std::function<bool(const Element&)>& isLast)
      : file_(file), isLast_(isLast) {
    if (!expat_)
      throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(
        expat_.get(),
        [](void* self, const char* name, const char** attributes) {
          handle(self, [&](Parser& parser) { parser.open(name, attributes); });
        },
        [](void* self, const char*) { handle(self, [](Parser& parser) { parser.close(); }); });
    XML_SetCharacterDataHandler(expat_.get(), [](void* self, const char* letters, int count) {
      handle(self, [&](Parser& parser) {
        if (Element& element = *parser.open_.back(); holdsKeyText(element.name))
          element.keyText.append(letters, count);
      });
    });
    // What an entity expands to has no offset in the file, and may be of any size.
    XML_SetEntityDeclHandler(expat_.get(), [](void* self, auto...) {
      handle(self, [](Parser& parser) {
        parser.file_.fail("declares entities in its DOCTYPE. Write out what they stand for.");
      });
    });
  }

  /// Gives Expat `head`, the beginning of the part of the file from `start` to `end`.
  void feed(const std::string& head, std::int64_t start, std::int64_t end, bool isFinal) {
    parts_.push_back({fed_, start, end});
    fed_ += static_cast<std::int64_t>(head.size());
    const XML_Status status =
        XML_Parse(expat_.get(), head.data(), static_cast<int>(head.size()), isFinal ? 1 : 0);
    if (failure_)
      std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK && !hasStopped)
      file_.fail("is cut short, or is none of VTK's XML files: ",
                 XML_ErrorString(XML_GetErrorCode(expat_.get())), " near byte ", start,
                 ". Write or copy it again.");
  }

private:
  struct Part {
    std::int64_t fed, start, end;
  };

  /// No exception may pass through Expat.
  template <class F>
  static void handle(void* self, F work) noexcept {
    Parser& parser = *static_cast<Parser*>(self);
    try {
      if (!parser.hasStopped)
        work(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
      parser.hasStopped = true;
    }
    if (parser.hasStopped)
      XML_StopParser(parser.expat_.get(), XML_FALSE);
  }

  void open(const char* name, const char** attributes) {
    if (elements.size() == mostElements)
      file_.fail("has more than ", mostElements, " elements. Write it in fewer pieces.");
    Element& element = elements.emplace_back(Element{name, {}});
    for (; *attributes != nullptr; attributes += 2)
      element.attributes[attributes[0]] = attributes[1];
    if (!open_.empty())
      open_.back()->children.push_back(&element);
    open_.push_back(&element);
    noteText();
    hasStopped = element.name == "AppendedData" || isLast_(element);
  }

  void close() {
    std::string& words = open_.back()->keyText;
    words.erase(words.find_last_not_of(xmlBlanks) + 1).erase(0, words.find_first_not_of(xmlBlanks));
    open_.pop_back();
    if (!open_.empty())
      noteText();
  }

  /// Notes where the text after the present tag lies, if it is the open element's first text.
  void noteText() {
    Element& element = *open_.back();
    const std::int64_t tagEnd =
        XML_GetCurrentByteIndex(expat_.get()) + XML_GetCurrentByteCount(expat_.get());
    const Part& part = *std::find_if(parts_.rbegin(), parts_.rend() - 1,
                                     [&](const Part& p) { return p.fed < tagEnd; });
    constexpr std::int64_t stretch = 4096;
    for (std::int64_t start = part.start + tagEnd - part.fed;
         element.start == 0 && start < part.end; start += stretch) {
      const std::string words = file_.textAt(start, std::min(part.end - start, stretch));
      if (const std::size_t first = words.find_first_not_of(xmlBlanks);
          first != std::string::npos) {
        element.start = start + static_cast<std::int64_t>(first) + (words[first] == '_' ? 1 : 0);
        element.end = part.end;
      }
    }
  }

  const File& file_;
  const std::function<bool(const Element&)>& isLast_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_{XML_ParserCreate(nullptr),
                                                                 XML_ParserFree};
  std::vector<Element*> open_;
  std::vector<Part> parts_;
  std::int64_t fed_ = 0;
  std::exception_ptr failure_;
};

} // namespace

std::deque<Element> readMarkup(const File& file, int threads,
                               const std::function<bool(const Element&)>& isLast) {
  if (file.textAt(0, longestTag).find("<VTKFile") == std::string::npos)
    file.fail("is none of VTK's XML files. If it holds raw values, rename it.");
  Parser parser(file, isLast);
  for (std::int64_t start = 0; start < file.size() && !parser.hasStopped;) {
    const std::string lead = file.textAt(start, 16);
    const std::string name = lead.substr(1, lead.find_first_of(" \t\r\n>", 1) - 1);
    const std::int64_t end =
        name == "AppendedData" ? file.size() : file.find('<', start + 1, threads);
    const std::int64_t longest = holdsKeyText(name) ? longestKey : longestTag;
    parser.feed(file.textAt(start, std::min(end - start, longest)), start, end, end == file.size());
    start = end;
  }
  return std::move(parser.elements);
}

} // namespace eddyline

#include "Front/Tables/Columns.h"

#include "Domain/VelocityGuess.h"
#include "Front/Tables/ColumnNames.h"

#include <charconv>

namespace eddyline {
namespace {

constexpr double noEntry = std::numeric_limits<double>::quiet_NaN();

/// An entry in lower case, without the blanks and quotes around it, and with ASCII's signs.
std::string plainEntry(std::string entry) {
  for (const auto& [typeset, plain] : {std::pair("−", "-"), {"–", "-"}, {"\u00a0", " "}})
    for (std::size_t at = 0; (at = entry.find(typeset, at)) != std::string::npos;)
      entry.replace(at, std::strlen(typeset), plain);
  return inLowerCase(trimmed(std::move(entry), " \t\r\n\"'"));
}

/// The number in a plain entry, whose decimal mark may be a comma; NaN if the entry is blank.
std::optional<double> numberIn(std::string entry) {
  for (const char* blank : {"", "-", "na", "n/a", "#n/a", "null", "none"})
    if (entry == blank)
      return noEntry;
  std::replace(entry.begin(), entry.end(), ',', '.');
  std::replace(entry.begin(), entry.end(), 'd', 'e'); // As Fortran writes doubles.
  const bool hasPlus = entry[0] == '+' && entry[1] != '-';
  const char* const end = entry.data() + entry.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(entry.data() + (hasPlus ? 1 : 0), end, number);
  return stop == end && error == std::errc{} ? std::optional(number) : std::nullopt;
}

/// For a number with a comma, such as 1,234, but not 0,234 or 1,23.
bool mayGroupThousands(const std::string& entry) {
  const std::size_t first = entry.find_first_not_of("+-"), comma = entry.find(',');
  return comma > first && comma <= first + 3 && entry[first] != '0' && entry.size() == comma + 4 &&
         entry.find('e') == std::string::npos;
}

/// What the commas in a column's numbers say.
struct Commas {
  bool areDecimal = false;
  std::string doubt = {}; ///< The column's fault, unless some column's commas are decimal.
};

Commas parseTexts(const std::vector<std::string>& texts, TableColumn& column) {
  const auto entryIn = [&](std::size_t row) {
    return text("'", texts[row].substr(0, 40), "' in row ", row);
  };
  const std::string holds = text("The column '", column.name, "' holds ");
  Commas commas;
  std::optional<std::size_t> withComma, withPoint;
  column.values.assign(texts.size(), noEntry);
  for (std::size_t row = 0; row < texts.size() && column.fault.empty(); ++row) {
    Heartbeat::beat();
    const std::string entry = plainEntry(texts[row]);
    if (const std::optional<double> number = numberIn(entry))
      column.values[row] = *number;
    else
      column.fault = text(holds, entryIn(row), ", which is no number. Correct or delete it.");
    if (entry.find('.') != std::string::npos)
      withPoint = row;
    if (entry.find(',') != std::string::npos && column.fault.empty()) {
      withComma = row;
      commas.areDecimal = commas.areDecimal || !mayGroupThousands(entry);
    }
    if (withComma && withPoint && column.fault.empty())
      column.fault = text(holds, entryIn(*withComma), " and ", entryIn(*withPoint),
                          ". Write all numbers with one decimal mark, and without groups.");
  }
  if (withComma && column.fault.empty())
    commas.doubt = text(holds, entryIn(*withComma),
                        ", whose comma may mark decimals or thousands. Write decimal points.");
  return commas;
}

void copyNumbers(const std::vector<ArrayRef>& parts, TableColumn& column, int threads) {
  int first = 0;
  for (const ArrayRef& part : parts) {
    column.isFloat = part.type == ScalarType::float32;
    withScalar(part.type, [&](auto type) {
      parallelFor(threads, column.rows(), [&](std::int64_t row) {
        const auto* tuple =
            reinterpret_cast<decltype(type) const*>(part.data + row * part.stride[0]);
        std::copy_n(tuple, part.components, &column.values[row * column.components + first]);
      });
    });
    first += part.components;
  }
}

std::vector<TableColumn> readColumns(const Dataset& data, int threads) {
  std::vector<TableColumn> columns;
  std::vector<Commas> commas;
  for (const auto& [array, holdsTexts] : data.blocks[0].columns) {
    if (array.tuples == 0) // ParaView's CSV reader makes such of a title's words.
      continue;
    if (array.tuples < 0 || array.tuples > std::numeric_limits<int>::max())
      fail("The column '", array.name, "' has ", array.tuples, " rows. Give it fewer than 2^31.");
    TableColumn column{std::string(array.name), array.components, array.attributes};
    Commas found;
    if (holdsTexts) {
      found = parseTexts(data.readTexts(0, array), column);
    } else {
      column.values.resize(array.tuples * array.components);
      copyNumbers(data.read(0, array, {{static_cast<int>(array.tuples), 1, 1}}), column, threads);
    }
    for (const TableColumn& other : columns)
      if (other.name == column.name)
        fail("Two columns are named '", column.name, "'. Rename one.");
      else if (other.rows() != column.rows())
        fail("The column '", other.name, "' has ", other.rows(), " rows, but '", column.name,
             "' has ", column.rows(), ". Give each row all columns.");
    columns.push_back(std::move(column));
    commas.push_back(found);
  }
  if (std::none_of(commas.begin(), commas.end(), std::mem_fn(&Commas::areDecimal)))
    for (std::size_t n = 0; n < columns.size(); ++n)
      columns[n].fault += commas[n].doubt;
  return columns;
}

void appendRows(std::vector<TableColumn>& columns, std::vector<TableColumn> more) {
  if (columns.empty())
    return columns.swap(more);
  const auto isAlike = [](const TableColumn& a, const TableColumn& b) {
    return a.name == b.name && a.components == b.components;
  };
  if (!more.empty() &&
      !std::equal(columns.begin(), columns.end(), more.begin(), more.end(), isAlike))
    fail("The ranks' tables have different columns. Give all the same, in the same order.");
  for (std::size_t n = 0; n < more.size(); ++n) {
    TableColumn& column = columns[n];
    column.values.insert(column.values.end(), more[n].values.begin(), more[n].values.end());
    column.isFloat = column.isFloat && more[n].isFloat;
    column.fault = column.fault.empty() ? more[n].fault : column.fault;
  }
}

} // namespace

bool isTable(const Dataset& data) {
  return data.blocks.size() == 1 && data.blocks[0].leaf.path.empty() &&
         !data.blocks[0].columns.empty();
}

std::vector<TableColumn> gatherColumns(Communicator& ranks, const Dataset& data, int threads) {
  std::vector<TableColumn> columns;
  if (isTable(data))
    columns = readColumns(data, threads);
  else if (std::any_of(data.blocks.begin(), data.blocks.end(),
                       std::mem_fn(&Dataset::Block::counts)))
    fail("The input is a table on some ranks or at some times, and not at others. Give one kind.");

  const auto transcribe = [](auto& archive, std::vector<TableColumn>& all) {
    std::size_t count = all.size();
    archive(count);
    all.resize(count);
    for (TableColumn& column : all) {
      archive(column.name);
      archive(column.components);
      archive(column.attributes);
      archive(column.isFloat);
      archive(column.values);
      archive(column.fault);
    }
  };
  ByteWriter write;
  if (ranks.rank() > 0)
    transcribe(write, columns);
  const std::size_t mine = write.bytes.size(), all = ranks.combine(mine, std::plus<>{});
  write.bytes.resize(ranks.rank() == 0 ? all : mine);
  ranks.appendOnFirst(write.bytes.data(), mine);
  if (ranks.rank() > 0)
    return {};
  for (ByteReader read(write.bytes); !read.done();) {
    std::vector<TableColumn> more;
    transcribe(read, more);
    appendRows(columns, std::move(more));
  }
  return columns;
}

} // namespace eddyline

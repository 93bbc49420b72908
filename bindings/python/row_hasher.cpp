#include "row_hasher.hpp"

#include <map>

namespace hashjit::python {
namespace {

using Chunks = std::span<const Chunk>;

// A place in a column. Its table is filled across chunks, so that short ones fill the lanes too.
class Cursor {
 public:
  Cursor(Chunks chunks, size_t room, View stand_in) : table(room, stand_in), chunks_(chunks) {}

  // Reads the next rows, and stays in place. Returns their count, which is less where the scratch runs out.
  size_t read(size_t rows) {
    table.clear();
    size_t first = row_;
    for (const Chunk& chunk : chunks_) {
      const size_t count = std::min(chunk.rows - first, rows - table.rows()), wanted = table.rows() + count;
      if (count != 0 && chunk.check) chunk.check(first, first + count);
      if (count != 0) chunk.read(first, first + count, table);
      if (table.rows() < wanted || wanted == rows) break;
      first = 0;
    }
    return table.rows();
  }

  void advance(size_t rows) {
    row_ += rows;
    while (!chunks_.empty() && row_ >= chunks_[0].rows) {
      row_ -= chunks_[0].rows;
      chunks_ = chunks_.subspan(1);
    }
  }

  RowTable table;

 private:
  Chunks chunks_;
  size_t row_ = 0;
};

// Writes result after result, and marks the nulls.
class RowHasher {
 public:
  RowHasher(const Recipe& recipe, uint8_t* out, uint8_t* nulls)
      : recipe_(recipe), size_(recipe.result_size()), out_(out), nulls_(nulls) {}

  void hash(std::span<const Chunks> columns) {
    size_t left = count_rows(columns[0]);
    const size_t room = std::min(left, recipe_.slice_rows);
    std::vector<Cursor> cursors;
    cursors.reserve(columns.size());
    for (const Chunks chunks : columns) cursors.emplace_back(chunks, room, recipe_.null.value_or(View()));
    while (left != 0) {
      const size_t rows = read_slice(cursors, std::min(left, room));
      hash_slice(cursors, rows);
      for (Cursor& cursor : cursors) cursor.advance(rows);
      skip(rows);
      left -= rows;
      hear_signals();  // A slice may be too short for the library to ask, however long the column is.
    }
  }

  // Where a lone column's rows repeat a dictionary, so do their results.
  void hash_or_look_up(Chunks chunks) {
    const auto repeats = [](const Chunk& chunk) {
      return chunk.dictionary && chunk.dictionary->values.rows <= chunk.dictionary->uses / 2;
    };
    for (auto next = chunks.begin(); next != chunks.end();) {
      const Chunks others(next, std::find_if(next, chunks.end(), repeats));
      if (others.empty()) {
        look_up(*next++);
      } else {
        hash({&others, 1});
        next = others.end();
      }
    }
  }

 private:
  static size_t read_slice(std::span<Cursor> cursors, size_t rows) {
    for (size_t i = 0; i < cursors.size(); ++i) {
      try {
        rows = cursors[i].read(rows);
      } catch (const Error& error) {
        throw ColumnError(error, i);
      }
    }
    return rows;
  }

  void hash_slice(std::span<Cursor> cursors, size_t rows) {
    const size_t count = recipe_.null ? rows : drop_nulls(cursors, rows);
    if (const std::optional<View>& key = recipe_.hmac_key) {
      const RowTable& table = cursors[0].table;
      detail::check(hashjit_hmac_many(recipe_.hash.handle(), key->data(), key->size(), table.data(),
                                      table.sizes(), count, out_));
    } else {
      parts_.clear();
      auto cursor = cursors.begin();
      for (const std::optional<View>& constant : recipe_.parts)
        parts_.push_back(constant ? Part::constant(*constant) : (cursor++)->table.part(count));
      recipe_.hash.batch(parts_, count, {out_, 0, 0, recipe_.hex ? 1 : 0});
    }
    spread(count, rows);
  }

  // The results lie together at the start. From the last one back, each run of them moves out to its rows.
  void spread(size_t results, size_t rows) const {
    while (rows > results) {
      const size_t end = rows;
      const uint8_t is_null = nulls_[--rows];
      while (rows != 0 && nulls_[rows - 1] == is_null) --rows;
      if (is_null != 0) {
        std::memset(out_ + (rows * size_), 0, (end - rows) * size_);
      } else {
        results -= end - rows;
        std::memmove(out_ + (rows * size_), out_ + (results * size_), (end - rows) * size_);
      }
    }
  }

  // Marks each row that has a null, takes it out of the tables, and returns how many are left.
  size_t drop_nulls(std::span<Cursor> cursors, size_t rows) {
    if (std::ranges::all_of(cursors, [](const Cursor& cursor) { return cursor.table.nulls().empty(); }))
      return rows;
    for (const Cursor& cursor : cursors) {
      const View own = cursor.table.nulls();
      if (!own.empty()) std::transform(nulls_, nulls_ + rows, own.begin(), nulls_, std::bit_or());
    }
    size_t left = 0;
    for (Cursor& cursor : cursors) left = cursor.table.drop({nulls_, rows});
    return left;
  }

  struct HashedDictionary {
    Bytes results, nulls;
    size_t uses_left;
  };

  // Each value is hashed once, however many chunks share the dictionary. A null follows the last.
  HashedDictionary& hashed(const Dictionary& dictionary) {
    const auto [entry, is_new] = dictionaries_.try_emplace(&dictionary);
    HashedDictionary& known = entry->second;
    if (!is_new) return known;
    const std::array values{dictionary.values, null_chunk(1)};
    const Chunks column(values);
    const size_t rows = count_rows(column);
    known = {Bytes(total_size(rows, size_)), Bytes(rows), dictionary.uses};
    RowHasher(recipe_, known.results.data(), known.nulls.data()).hash({&column, 1});
    return known;
  }

  void look_up(const Chunk& chunk) {
    HashedDictionary& values = hashed(*chunk.dictionary);
    const uint8_t *const results = values.results.data(), *const flags = values.nulls.data();
    const size_t null_place = values.nulls.size() - 1;
    for_rows(chunk.rows, 0, [=, &chunk, out = out_, nulls = nulls_, size = size_](size_t row) {
      const size_t place = chunk.place_of(row).value_or(null_place);
      nulls[row] = flags[place];
      std::memcpy(out + (row * size), results + (place * size), size);
    });
    skip(chunk.rows);
    values.uses_left -= chunk.rows;
    if (values.uses_left == 0) dictionaries_.erase(chunk.dictionary.get());
  }

  void skip(size_t rows) {
    out_ += rows * size_;
    nulls_ += rows;
  }

  const Recipe& recipe_;
  size_t size_;
  uint8_t *out_, *nulls_;
  std::vector<Part> parts_;
  std::map<const Dictionary*, HashedDictionary> dictionaries_;
};

}  // namespace

void hash_rows(const Recipe& recipe, std::span<const Column> columns, uint8_t* out, uint8_t* nulls) {
  RowHasher hasher(recipe, out, nulls);
  if (columns.size() == 1) return hasher.hash_or_look_up(columns[0].chunks);
  std::vector<Chunks> chunks(columns.size());
  std::ranges::transform(columns, chunks.begin(), [](const Column& column) { return Chunks(column.chunks); });
  hasher.hash(chunks);
}

}  // namespace hashjit::python

// A benchmark is a list of rows. A row is one piece of work, and its entries are the ways to do it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

namespace hashjit::bench {

// Does the work once and writes its results. A tenth of a millisecond is a good length: it is long for the
// clock, and short enough to fall between two disturbances.
using Job = std::function<void(uint8_t* out)>;

enum class Role : uint8_t {
  subject,  // what the row is about; one a row
  rival,    // the ratio is against the fastest of these
  aside,    // for the charts and the wider tables
  floor,    // the instructions that the work can't do without; it has no result to compare
  context,  // like work done more plainly; it has no result either, and is no bound
};

struct Entry {
  std::string name;
  Role role = Role::rival;
  Job job;
  Job expected = {};  // where it computes something other than the row does
  double scale = 1;   // multiplies its time, where it does a known share of the row's work

  double best_seconds = std::numeric_limits<double>::infinity();
  unsigned samples = 0;
};

struct Row {
  std::string group;  // rows of one kind, which share a table or a chart
  std::string name;
  std::string unit;       // of work: "block", "hash"
  double units = 1;       // in one job
  double bytes = 0;       // hashed by one job, where a rate in bytes makes sense
  double x = 0;           // its place in the group's chart
  std::string plan = {};  // where the subject is one bare kernel
  double estimate = 0;    // the planner's cycles for a unit of that kernel's work
  size_t output_size = 0;
  Job expected = {};  // the right results, from the portable backend
  std::vector<Entry> entries = {};
};
using Rows = std::vector<Row>;

// The rows that any spec has, and those that compare fixed specs.
void add_stream_rows(Rows& rows, const std::string& spec);
void add_lane_rows(Rows& rows, const std::string& spec);
void add_compiler_rows(Rows& rows, const std::string& spec);
void add_estimate_rows(Rows& rows, const std::string& text);
void add_catalogue_stream_rows(Rows& rows);
void add_catalogue_lane_rows(Rows& rows);
void add_catalogue_compiler_rows(Rows& rows);
void add_output_rows(Rows& rows);
void add_hmac_rows(Rows& rows);
void add_state_rows(Rows& rows);
void add_key_rows(Rows& rows);
void add_search_rows(Rows& rows);
void add_tree_rows(Rows& rows);
void add_part_rows(Rows& rows);

// Runs every entry once, and returns a line for each whose results aren't the expected ones.
std::vector<std::string> compare(const Rows& rows);

// Samples all entries in turn for about so long, and keeps the best time of each. Returns the clock in Hz.
double time_rows(Rows& rows, double seconds);

// A chain of additions, each of which waits for the one before and so takes one cycle.
Job dependent_additions(uint64_t count);

struct MemoryUse {
  std::string name;
  size_t count = 0;
  size_t bytes = 0;  // the peak's rise above the caller's buffers
};
// Empty where the system doesn't show a process's peak.
std::vector<MemoryUse> measure_memory(const std::string& spec);

}  // namespace hashjit::bench

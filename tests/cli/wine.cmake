# The command's tests for Windows. The shared ones start a script that stands for hashjit.exe.
set(scripts ${CMAKE_CURRENT_BINARY_DIR})
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
function(hashjit_script name line)
  file(GENERATE OUTPUT ${scripts}/${name} CONTENT "#!/bin/sh\n${line} \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()
# Wine takes the encoding of arguments and file names from the locale.
hashjit_script(wine "LC_ALL=C.UTF-8 WINEDEBUG=-all exec '${emulator}'")
hashjit_script(hashjit "exec '${scripts}/wine' '$<TARGET_FILE:hashjit_command>'")

add_executable(through_pipe through_pipe.cpp)
hashjit_configure(through_pipe)
target_link_options(through_pipe PRIVATE -static)

set(environment HASHJIT=${scripts}/hashjit HASHJIT_EXE=$<TARGET_FILE:hashjit_command>
                THROUGH_PIPE=$<TARGET_FILE:through_pipe>)
hashjit_command_test(windows on_windows)

# Each start under wine is slow, so the shared tests are a choice that covers every subcommand.
hashjit_command_test(shared
  test_bench.Bench.test_the_table_fits_a_terminal_and_nothing_is_saved
  test_commands.Chain
  test_commands.EveryCommand.test_lost_output_is_an_error
  test_commands.Inspection.test_emit_writes_code_and_then_constants
  test_commands.Inspection.test_explain_gives_the_canonical_spec
  test_commands.Inspection.test_list_names_the_backends_that_run
  test_commands.Vdf
  test_experiments.Avalanche.test_the_table_the_json_and_the_picture_agree
  test_experiments.Compress.test_a_padded_block_gives_the_digest
  test_help.Help.test_usage_shows_what_is_required
  test_search.Search.test_finds_the_nonce_of_the_first_bitcoin_block
  test_stream.Stream.test_a_counter_runs_on_across_batches_and_stops_inside_a_digest
  test_stream.Stream.test_a_reader_that_stops_ends_it_quietly
  test_sum_keys.Digests.test_a_folder_in_lanes_and_on_threads
  test_sum_trees.FurtherDigests.test_files_of_every_size
  test_sum_trees.Spellings.test_abbreviations
  test_sum_trees.Walks.test_each_folder_is_in_the_byte_order_of_its_names
  test_tables.Tables.test_audit
  test_vdf_prove.Proving.test_a_total_that_is_reached_only_finishes_the_proof
  test_vdf_prove.Proving.test_output_makes_a_new_file_and_never_overwrites
  test_vdf_prove.Proving.test_resuming_keeps_comments_and_line_ends
  test_vdf_verify.Verifying.test_follow_outlives_a_prover_that_was_killed_in_a_line)

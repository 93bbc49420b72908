hashjit_test(tuning hashjit_contest)

hashjit_test(lab hashjit_static hashjit_spec nlohmann_json::nlohmann_json)

add_library(
  soden_sim_engine STATIC
  checks.cpp cluster.cpp faults.cpp host.cpp judge.cpp liar.cpp meter.cpp model.cpp network.cpp operators.cpp
  processor.cpp random_scenario.cpp records_judge.cpp requests.cpp run.cpp signals.cpp signals_judge.cpp signature_cache.cpp
  wiretap.cpp)
set_target_properties(soden_sim_engine PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(soden_sim_engine PUBLIC soden_services soden_store)
target_link_options(soden_sim_engine INTERFACE LINKER:--wrap=crypto_sign_verify_detached
                    LINKER:--wrap=crypto_scalarmult_ristretto255)

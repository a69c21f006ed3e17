core_parts += static_library(
  'runtime',
  'race.cpp', 'trials.cpp', 'tuner.cpp',
  'batch.cpp', 'capture.cpp', 'dispatch.cpp', 'engine.cpp', 'evaluator.cpp', 'eviction.cpp', 'host_step.cpp',
  'inspect.cpp', 'linker.cpp', 'op_functions.cpp', 'plans.cpp', 'plugin_languages.cpp', 'recorder.cpp',
  'fault_records.cpp', 'recording.cpp', 'runtime.cpp', 'stages.cpp', 'waiting.cpp', 'workers.cpp',
  'alarms.cpp', 'backends.cpp', 'self_test.cpp', embed.process('self_test.cl'),
  'double_rate.cpp', 'double_timing.cpp', embed.process('double_rate.cl'),
  dependencies: base_dep, kwargs: hidden,
)

sources = []
foreach folder : [
  'aggregate',
  'base',
  'chart',
  'cli',
  'engine',
  'event',
  'formats',
  'formats/android',
  'formats/ctf',
  'formats/perf',
  'formats/perfetto',
  'formats/text',
  'formats/tracedat',
  'formats/tracepoint',
  'formats/uftrace',
  'lttng',
  'model',
  'output',
  'query',
  'record',
  'report',
  'rounds',
  'session',
  'symbols',
  'timeline',
  'why',
]
  subdir(folder)
endforeach

libraries = [tracefs, dependency('dl'), dependency('threads')]
foreach name : ['json-c', 'libdw', 'libelf', 'libseccomp', 'libzstd', 'zlib']
  libraries += dependency(name, static: is_static, include_type: 'system')
endforeach
foreach name : ['iberty', 'm', 'resolv', 'unistring']
  libraries += cc.find_library(name)
endforeach
# See base/library.h.
foreach library : [archive, httpd]
  libraries += is_static ? library : library.partial_dependency(compile_args: true)
endforeach

core = declare_dependency(
  link_with: static_library('whylate', sources, page, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries)

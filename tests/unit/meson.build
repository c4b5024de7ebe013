foreach name : ['holders', 'kallsyms', 'order', 'replacement', 'samples', 'span', 'store', 'volumes', 'workers']
  executable(name + '-test', name + '_test.c', dependencies: [core, dependency('cmocka')])
endforeach

executable('replay', 'replay.c', dependencies: core)

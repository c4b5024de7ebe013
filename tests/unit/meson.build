foreach name : ['helpers', 'holders', 'kallsyms', 'order', 'replacement', 'samples', 'span', 'store', 'volumes']
  executable(name + '-test', name + '_test.c', dependencies: [core, dependency('cmocka')])
endforeach

executable('replay', 'replay.c', dependencies: core)

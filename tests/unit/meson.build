foreach name : ['holders', 'order', 'samples', 'volumes']
  executable(name + '-test', name + '_test.c', dependencies: [core, dependency('cmocka')])
endforeach

executable('replay', 'replay.c', dependencies: core)

path: ../set # root
train: &t images/train
val: [../valid/images, *t]
kpt_shape: [2, 3]
flip_idx: [1, 0]
names:
  0: cat

# The subcommands and options of 0.1.0. An .npy file is its values after a header of 128 bytes.
show() { tail -c +129 "$1" | sha256sum; }

samebits normal --shape 4,64x --seed 0 2>/dev/null || echo "status $?"
samebits normal --shape 6x50000 --mean 0.5 --std 2 --seed 0xdeadbeef --offset 8 --gpu T4 --torch-version 2.6 \
  --threads 1 --cpu-target scalar -o x.npy
show x.npy
samebits StatelessNormal --shape "[3]" --seed -1 --dtype float16
samebits uniform --shape 1048576,1048576 --low -1 --high 1 --seed 1 --gpu 'H100 SXM' --region -2:,-3:
samebits randint --shape 5 --low 0 --high 100 --seed 2
samebits bernoulli --shape 8 --p 0.5 --seed 3
samebits randperm --n 8 --seed 4
samebits dropout --x x.npy --p 0.1 --seed 1 --gpu 'RTX 4090' -o out.safetensors
samebits dropout-backward --grad-y x.npy --mask out.safetensors:mask --scale 1.1111111 -o grad.npy
show grad.npy
samebits tfjs-dropout --x 1,2,3,4 --rate 0.5 --seed hello
samebits bucketize --x 0,1,2.5 --boundaries 1,2
samebits boosted-trees-bucketize --float-values 1,2,3 "[4, 5]" --bucket-boundaries 1,2,2.5 4
samebits sequence-mask --x 3,1,2
samebits compare x.npy x.npy >/dev/null
samebits compare x.npy grad.npy >/dev/null || echo "status $?"
for listing in ops gpus info; do samebits $listing >/dev/null; done

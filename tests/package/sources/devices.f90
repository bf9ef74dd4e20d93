use openacc
print *, acc_get_num_devices(acc_device_host)
end

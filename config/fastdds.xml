<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's own shared-memory segment is smaller than one picture, so it drops or delays them.
     Whatever publishes pictures needs this file, named by FASTDDS_DEFAULT_PROFILES_FILE
     (on Jazzy: FASTRTPS_DEFAULT_PROFILES_FILE). -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>picture_memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>8388608</maxMessageSize>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="gaze_ros" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>picture_memory</transport_id>
        <transport_id>network</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
